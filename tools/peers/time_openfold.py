"""Times OpenFold on a case of `pleat bench`, and prints one JSON object."""

import argparse

import cases
import openfold_softmax
import torch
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
    parser.add_argument("--compile", action="store_true", help="use torch.compile")
    options = parser.parse_args()
    cases.keep_freed_memory()
    torch.set_flush_denormal(True)
    torch.set_num_threads(1 if options.case == "sample" else options.threads)
    torch.manual_seed(0)

    case, on_gpu = cases.chosen_case(options), options.device == "cuda"
    workload = build(case, options)

    def run() -> None:
        workload.run()
        if on_gpu:
            torch.cuda.synchronize()

    if options.compile:
        cases.compile_first(run)
    seconds = cases.median_seconds(run, options.repeats)
    peak_bytes = torch.cuda.max_memory_allocated() if on_gpu else cases.peak_resident_bytes()
    cases.report(case, seconds, peak_bytes, workload.parameters)


if __name__ == "__main__":
    main()
