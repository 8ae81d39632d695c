"""Times OpenFold on a case of `pleat bench`, and prints one JSON object."""

import argparse

import cases
import openfold_softmax
import torch_timing
from cases import Case, Workload


def build(case: Case, options: argparse.Namespace) -> Workload:
    openfold_softmax.install(options.device)
    import openfold_workloads as workloads

    predicts = options.case in cases.PREDICTIONS
    config = workloads.configure(case, options.chunk if predicts else None)
    arguments = (case, config, options.device, options.compile)
    if options.case in workloads.MODULES:
        return workloads.module_workload(options.case, *arguments)
    if options.case == "sample":
        return workloads.sample_workload(case, config)
    if predicts:
        return workloads.predict_workload(*arguments)
    return workloads.step_workload(*arguments)


def main() -> None:
    parser = cases.command_line(__doc__, cases.CASES)
    torch_timing.add_compile_option(parser)
    options = parser.parse_args()
    torch_timing.start(1 if options.case == "sample" else options.threads)
    case = cases.chosen_case(options)
    torch_timing.report(options, build(case, options), steps=len(case.recycles))


if __name__ == "__main__":
    main()
