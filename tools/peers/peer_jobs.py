"""Does with a peer's library what a subcommand does: peer_jobs.py JOB ARGUMENT..."""

import gzip
import sys
from pathlib import Path


def gemmi_sequences(file: str) -> None:
    import gemmi

    for chain in gemmi.read_structure(file)[0]:
        print(chain.name, chain.get_polymer().make_one_letter_sequence())


def alphafold_alignment(file: str) -> None:
    from alphafold.data.parsers import parse_a3m

    alignment = parse_a3m(Path(file).read_text())
    print(len(alignment), len(set(alignment.sequences)))


def openfold_features(folder: str) -> None:
    """OpenFold keeps no such cache, and does this again for every sample."""
    import openfold_softmax

    openfold_softmax.install("cpu")
    from openfold.data.data_pipeline import make_msa_features, make_pdb_features
    from openfold.data.parsers import parse_a3m
    from openfold.np.protein import from_pdb_string

    def text(file: Path) -> str:
        return gzip.decompress(file.read_bytes()).decode()

    for structure in Path(folder, "structures").iterdir():
        make_pdb_features(from_pdb_string(text(structure)), "", is_distillation=False)
    for alignment in Path(folder, "msas").iterdir():
        make_msa_features([parse_a3m(text(alignment))])


def openfold_import(blocks: str, file: str, out: str) -> None:
    import openfold_model
    import torch
    from openfold.utils.import_weights import import_jax_weights_

    config = openfold_model.configure({"model.evoformer_stack.no_blocks": int(blocks)})
    with torch.device("meta"):  # Spares it the drawing of initial weights, where it can.
        model = openfold_model.build(config)
    import_jax_weights_(model.to_empty(device="cpu"), file, "model_1_ptm")
    torch.save(model.state_dict(), out)


def vienna_fold(file: str) -> None:
    import RNA

    for record in Path(file).read_text().split(">")[1:]:
        print(RNA.fold(record.splitlines()[1].upper()))


def vienna_energy(file: str) -> None:
    import RNA

    for record in Path(file).read_text().split(">")[1:]:
        _, sequence, structure = record.splitlines()
        compound = RNA.fold_compound(sequence.upper(), RNA.md(), RNA.OPTION_EVAL_ONLY)
        print(compound.eval_structure(structure))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
