"""Inputs of a chosen size for compare_commands.py, made from the project's reference data."""

import csv
import gzip
import random
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import gemmi

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
CHAIN_SPACING = 25  # Å, so that neighbours in a row touch
CHAIN_NAMES = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@dataclass(frozen=True)
class Inputs:
    reference: Path  # with proteins/ and rna/
    folder: Path  # gets the files
    draw: random.Random

    def lengths(self) -> dict[str, int]:
        """Of the chains that have an alignment and no unresolved residue."""
        with (self.reference / "proteins/index.tsv").open() as index:
            return {
                row["id"]: int(row["length"])
                for row in csv.DictReader(index, delimiter="\t")
                if row["split"] in ("train", "valid") and row["observed"] == row["length"]
            }

    def chains(self, count: int) -> list[str]:
        return self.draw.choices(list(self.lengths()), k=count)

    def chain_near(self, length: int) -> str:
        return min(self.lengths().items(), key=lambda chain: abs(chain[1] - length))[0]

    def structure(self, name: str) -> gemmi.Structure:
        return gemmi.read_structure(str(self.reference / f"proteins/structures/{name}.pdb.gz"))

    def row_of(self, names: Iterable[str], *, joined: bool = False) -> gemmi.Structure:
        """Those chains side by side, as a complex or joined into one chain."""
        model = gemmi.Model(1)
        for place, name in enumerate(names):
            chain = self.structure(name)[0][0]
            shift = gemmi.Position(CHAIN_SPACING * place, 0, 0) - chain.calculate_center_of_mass()
            if not joined or place == 0:
                model.add_chain(gemmi.Chain(CHAIN_NAMES[place]))
            for residue in chain:
                residue.seqid.num = len(model[-1]) + 1
                for atom in residue:
                    atom.pos += shift
                model[-1].add_residue(residue)
        structure = gemmi.Structure()
        structure.add_model(model)
        structure.setup_entities()
        return structure

    def save(self, structure: gemmi.Structure, name: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".cif":
            structure.make_mmcif_document().write_file(str(path))
        else:
            structure.write_minimal_pdb(str(path))
        return path

    def pair(self, native: gemmi.Structure, name: str = "pair") -> tuple[Path, Path]:
        """A model, whose residues stray from the native's in a random walk, and the native."""
        model = native.clone()
        for chain in model[0]:
            stray = gemmi.Position(0, 0, 0)
            for residue in chain:
                stray = stray * 0.98 + gemmi.Position(*(self.draw.gauss(0, 0.3) for _ in "xyz"))
                for atom in residue:
                    atom.pos += stray
        return self.save(model, f"models/{name}.pdb"), self.save(native, f"natives/{name}.pdb")

    def alignment(self, name: str, depth: int) -> Path:
        """The chain's query, and its rows drawn again with a residue changed in each."""
        with gzip.open(self.reference / f"proteins/msas/{name}.a3m.gz", "rt") as file:
            rows = [line.strip() for line in file if not line.startswith(">")]
        drawn = [rows[0]]
        for row in self.draw.choices(rows, k=depth - 1):
            at = self.draw.choice([i for i, letter in enumerate(row) if not letter.islower()])
            drawn.append(row[:at] + self.draw.choice(AMINO_ACIDS) + row[at + 1 :])
        return self.text("query.a3m", (f">{i}\n{row}" for i, row in enumerate(drawn)))

    def data_folder(self, names: list[str]) -> Path:
        for kind, extension in (("structures", "pdb.gz"), ("msas", "a3m.gz")):
            (self.folder / "data" / kind).mkdir(parents=True)
            for i, name in enumerate(names):
                source = self.reference / f"proteins/{kind}/{name}.{extension}"
                shutil.copy(source, self.folder / f"data/{kind}/chain{i}.{extension}")
        return self.folder / "data"

    def rna_sequence(self, length: int) -> Path:
        return self.text("rna.fasta", [">random", "".join(self.draw.choices("ACGU", k=length))])

    def rna_structures(self, count: int) -> Path:
        with gzip.open(self.reference / "rna/s_full_train.dbn.gz", "rt") as file:
            records = file.read().strip().split("\n>")[1:]
        return self.text("rna.dbn", (f">{record}" for record in self.draw.sample(records, count)))

    def text(self, name: str, lines: Iterable[str]) -> Path:
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return self.folder / name
