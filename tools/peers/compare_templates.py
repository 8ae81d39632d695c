"""Checks the templates of `pleat inspect` against DeepMind's featurizers, and times both."""

import argparse
import gzip
import json
import statistics
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import programs
from absl import logging
from alphafold.common import residue_constants
from alphafold.data import mmcif_parsing, parsers, templates

Features = dict[str, Any]


def text_of(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def deepmind_features(hits_file: Path, query: str, mmcif: Path, kalign: str) -> Features:
    """As AlphaFold's pipelines make them, less the hits that have no file, which would stop it."""
    text = hits_file.read_text()
    if hits_file.suffix == ".hhr":
        featurizer, hits = templates.HhsearchHitFeaturizer, parsers.parse_hhr(text)
    else:
        a3m = parsers.convert_stockholm_to_a3m(text, remove_first_row_gaps=False)
        featurizer = templates.HmmsearchHitFeaturizer
        hits = parsers.parse_hmmsearch_a3m(query, a3m, skip_first=False)
    present = [hit for hit in hits if (mmcif / f"{hit.name[:4].lower()}.cif").exists()]
    mmcif_parsing.parse.cache_clear()
    search = featurizer(str(mmcif), "9999-12-31", 20, kalign, None, None)
    return dict(search.get_templates(query, present).features)


def atom37(residues: list[dict[str, list[float]]]) -> tuple[Any, Any]:
    positions = np.zeros((len(residues), residue_constants.atom_type_num, 3), np.float32)
    mask = np.zeros(positions.shape[:2], np.float32)
    for index, atoms in enumerate(residues):
        for name, position in atoms.items():
            slot = index, residue_constants.atom_order[name]
            positions[slot], mask[slot] = position, 1
    return positions, mask


def compare(theirs: Features, ours: list[Features]) -> bool:
    """Prints a line for each of DeepMind's templates. The checksums are those of Pleat's tests."""
    names = [name.decode() for name in theirs["template_domain_names"] if name]
    our_names = [f"{each['file'].split('.')[0]}_{each['chain']}" for each in ours]
    if names != our_names:
        print(f"  DeepMind's code chooses {names}, and Pleat {our_names}")
        return False
    agree = True
    for index, (name, our) in enumerate(zip(names, ours, strict=True)):
        positions = theirs["template_all_atom_positions"][index]
        mask = theirs["template_all_atom_masks"][index]
        letters = residue_constants.ID_TO_HHBLITS_AA
        types = np.array([letters[each] for each in theirs["template_aatype"][index].argmax(-1)])
        our_positions, our_mask = atom37(our["atoms"])
        differs = (
            (types != np.array(list(our["aligned"])))
            | (mask != our_mask).any(1)
            | (positions != our_positions).any((1, 2))
        )
        verdict = f"differs at {np.flatnonzero(differs).tolist()}" if differs.any() else "identical"
        checksum = zlib.crc32(positions.tobytes())
        print(f"  {name} {mask.sum():5.0f} atoms, CRC-32 {checksum:#010x}: {verdict}")
        agree = agree and not differs.any()
    return agree


def cpu_seconds() -> float:
    return time.process_time() + programs.children_seconds()


def check(case: Path, scratch: Path, arguments: argparse.Namespace) -> bool:
    for file in (case / "mmcif").iterdir():  # DeepMind's code does not inflate them.
        (scratch / file.name.removesuffix(".gz")).write_text(text_of(file))
    hits, alignment = next(case.glob("hits.*")), next(case.glob("query.a3m*"))
    query = parsers.parse_fasta(text_of(alignment))[0][0]
    command = [arguments.pleat, "inspect", hits, "--query", alignment, "--structures", scratch]
    seconds = []
    for _ in range(arguments.runs):
        start = cpu_seconds()
        theirs = deepmind_features(hits, query, scratch, arguments.kalign)
        middle = cpu_seconds()
        ours = programs.run(*command, "--json")
        seconds.append((middle - start, cpu_seconds() - middle))
    deepmind, pleat = (statistics.median(each) for each in zip(*seconds, strict=True))
    print(f"{case.name}: DeepMind's code {deepmind:.2f} s, Pleat's whole process {pleat:.3f} s")
    return compare(theirs, json.loads(ours)["templates"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="with query.a3m, hits.* and mmcif/")
    programs.add_pleat_option(parser)
    parser.add_argument("--kalign", default="kalign")
    parser.add_argument("--runs", type=int, default=1)
    arguments = parser.parse_args()
    logging.set_verbosity(logging.ERROR)
    agreed = []
    for case in arguments.cases:
        with tempfile.TemporaryDirectory() as scratch:
            agreed.append(check(case, Path(scratch), arguments))
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
