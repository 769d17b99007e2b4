"""The files of a Coq project: the checker, the axioms, the certificates, and the theorems for a reader."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from proofs_checks.coq.names import comment, fresh_identifier
from proofs_checks.coq.notation import Notation
from proofs_checks.coq.rows import SCALAR_OPS, SCALAR_RULES, Numbering, certificate_data, theorem_data
from proofs_checks.coq.statements import statement_of, statement_of_axiom
from proofs_checks.kernel import certificates
from symbolic.claims import Claim
from symbolic.errors import InputError
from symbolic.files import write_whole
from symbolic.text import claim_to_text, read, read_constant

CHECKER = Path(__file__).with_name("checker")
_MARK = "# Written by `bounds coq`."
_PATHS = "-Q checker Bounds -Q certificates Certificates -Q claims Claims"
_ROWS_IN_A_FILE = 15_000  # Enough to pay for loading the checker, and few enough to share out among cores.


@dataclass(frozen=True, eq=False)
class Entry:
    """A certificate that the kernel accepted, and the file that its claim came from."""

    file: str
    certificate: Mapping[str, Any]


class Passage(NamedTuple):
    """Some lines of a file, and the entry that they are about."""

    text: str
    entry: Entry | None = None


def exportable(certificate: Mapping[str, Any]) -> bool:
    """Whether the claim, the facts and all that the proof goes through are scalar."""
    axioms = {axiom.id for axiom in scalar_axioms()}
    return (
        all(row[0] in SCALAR_OPS for row in certificate["terms"])
        and all(
            first in axioms if rule == "axiom" else rule in SCALAR_RULES or rule == "fact"
            for rule, first, *_ in certificate["steps"]
        )
        and all(claim.is_scalar for claim in (*read(certificate["claim"]).claims, *_facts(certificate)))
    )


def _facts(certificate: Mapping[str, Any]) -> list[Claim]:
    return [read(text).claims[0] for text in certificate.get("facts", ())]


def _hypotheses(entry: Entry, numbering: Numbering) -> list[tuple[Claim, Notation]]:
    return [(fact, Notation(statement_of(fact, "proved", {}), numbering)) for fact in _facts(entry.certificate)]


def scalar_axioms() -> list[Claim]:
    return [axiom for axiom in certificates.axiom_claims().values() if axiom.is_scalar]


def _axioms_file(axioms: Sequence[Claim], numbering: Numbering) -> Iterator[Passage]:
    yield Passage(comment("Generated from axioms.bounds: each scalar line as a theorem, then in the kernel's form."))
    yield Passage("From Bounds Require Import Replay.\nFrom Bounds Require AxiomProofs.\nOpen Scope R_scope.")
    names = [fresh_identifier(axiom.id, ()) for axiom in axioms]
    for axiom, name in zip(axioms, names, strict=True):
        notation = Notation(statement_of_axiom(axiom), numbering)
        yield Passage(
            f"Lemma {name} :\n{notation.text()}.\n"
            f"Proof. intros. eapply AxiomProofs.{name}; eassumption || tauto. Qed.\n"
            f"Definition {name}_statement := {notation.data()}.\n"
            f"Definition {name}_row := {theorem_data(certificates.axioms()[axiom.id], numbering)}.\n"
            f"Lemma {name}_valid : valid {name}_row.\n"
            f"Proof. apply (axiom_is_valid _ {name}_statement); [now vm_compute | restated_from {name}]. Qed."
        )
    proof = "".join(f"  apply Forall_cons; [exact {name}_valid |].\n" for name in names)
    yield Passage(f"Definition table : list theorem := [{'; '.join(f'{name}_row' for name in names)}].")
    yield Passage(f"Lemma table_valid : Forall valid table.\nProof.\n{proof}  apply Forall_nil.\nQed.")


def _replay(entry: Entry, name: str, notation: Notation, axioms: Sequence[str]) -> str:
    sorts = [("Z", "Integer") if v.value.sort == "int" else ("R", "Real") for v in notation.statement.variables]
    variables = "".join(f" (x{place} : {sort})" for place, (sort, _) in enumerate(sorts))
    values = [f"{sorts[k][1]} {notation.numbering[v] // 2} x{k}" for k, v in enumerate(notation.statement.variables)]
    definitions = binders = validity = ""
    facts = _hypotheses(entry, notation.numbering)
    # Under its hypothesis, a fact is one more row of the table of axioms.
    for place, (fact, written) in enumerate(facts):
        row = theorem_data(certificates.theorem_of(fact), notation.numbering)
        definitions += f"Definition {name}_fact{place} := {written.data()}.\nDefinition {name}_row{place} := {row}.\n"
        binders += f"\n(fact{place} : (\n{written.text()})%R)"
        validity += (
            f"  assert (valid {name}_row{place}).\n  {{ apply (axiom_is_valid _ {name}_fact{place}); "
            f"[now vm_compute | cbv zeta in fact{place}; restated_from fact{place}]. }}\n"
        )
    table = "Axioms.table_valid"
    if facts:
        rows = "; ".join(f"{name}_row{place}" for place in range(len(facts)))
        validity += (
            f"  assert (table : Forall valid (Axioms.table ++ [{rows}])).\n"
            f"  {{ apply Forall_app. split; [exact {table} | repeat apply Forall_cons; auto]. }}\n"
        )
        table = "table"
    return (
        f"{definitions}Definition {name}_statement := {notation.data()}.\n"
        f"Definition {name}_certificate := {certificate_data(entry.certificate, notation.numbering, axioms)}.\n"
        f"Lemma {name}_replayed{binders}{variables} : stated {name}_statement (point_of [{'; '.join(values)}]).\n"
        f"Proof.\n{validity}  apply (accepted_is_true {name}_certificate _ {table}); [| apply point_is_integral].\n"
        "  vm_cast_no_check (eq_refl true).\nQed."
    )


def _coq_files(entries: Sequence[Entry], left_out: Collection[Entry]) -> dict[str, list[Passage]]:
    """Leaving an entry out moves no other, so that `make` has little to do again."""
    axioms, numbering = scalar_axioms(), Numbering()
    files = {"checker/Axioms.v": list(_axioms_file(axioms, numbering))}
    modules: list[str] = []
    everything: list[str] = []
    for source in dict.fromkeys(entry.file for entry in entries):
        module = fresh_identifier(Path(source).stem.lower(), modules)
        modules.append(module)
        theorems: list[Passage] = []
        names: list[str] = []
        batches: list[str] = []
        rows = _ROWS_IN_A_FILE
        for entry in (entry for entry in entries if entry.file == source):
            certificate = entry.certificate
            [claim], verdict = read(certificate["claim"]).claims, certificate["verdict"]
            names.append(name := fresh_identifier(claim.id + ("" if verdict == "proved" else f"_{verdict}"), names))
            if rows >= _ROWS_IN_A_FILE:
                batches.append(f"{module}_part{len(batches) + 1}")
                heading = "From Bounds Require Import Replay.\nFrom Bounds Require Axioms."
                files[f"certificates/{batches[-1]}.v"], rows = [Passage(heading)], 0
            rows += len(certificate["terms"]) + len(certificate["steps"])
            if entry in left_out:
                continue
            witness = {variable: read_constant(text) for variable, text in certificate["witness"].items()}
            notation = Notation(statement_of(claim, verdict, witness), Numbering(numbering))
            replay = _replay(entry, name, notation, [axiom.id for axiom in axioms])
            files[f"certificates/{batches[-1]}.v"].append(Passage(replay, entry))
            proof = f"Proof. Replay.replayed {batches[-1]}.{name}_replayed. Qed."
            trusted = "".join(
                f"  {comment(f'fact {fact.id}: {fact.title}'.removesuffix(': '))}\n  ({written.text().lstrip()}) ->\n"
                for fact, written in _hypotheses(entry, notation.numbering)
            )
            text = f"{comment(claim_to_text(claim))}\nTheorem {name} :\n{trusted}{notation.text()}.\n{proof}"
            theorems.append(Passage(text, entry))
            everything.append(f"Claims.{module}.{name}")
        heading = (
            f"{comment(f'The claims of {Path(source).name}. checker/Functions.v defines what Coq lacks.')}\n\n"
            "From Bounds Require Import Functions.\nFrom Bounds Require Replay.\n"
            f"From Certificates Require {' '.join(batches)}.\nOpen Scope R_scope."
        )
        files[f"claims/{module}.v"] = [Passage(heading), *theorems]
    uses = "".join(f"  pose proof {name} as _.\n" for name in ["Bounds.Axioms.table_valid", *everything])
    files["Assumptions.v"] = [
        Passage("Require " + " ".join(["Bounds.Axioms", *(f"Claims.{module}" for module in modules)]) + "."),
        Passage(f"Lemma everything : True.\nProof.\n{uses}  exact I.\nQed.\n\nPrint Assumptions everything."),
    ]
    return files


def _makefile(sources: Collection[str]) -> str:
    return f"""{_MARK} `make -j` checks every theorem, and lists the axioms that they rest on in assumptions.txt.
PATHS := {_PATHS}
SOURCES := {" ".join(sources)}

all: $(SOURCES:.v=.vo)
\t@echo "Coq accepts every theorem in claims/."

Assumptions.vo: Assumptions.v
\tcoqc $(PATHS) $< > assumptions.txt

%.vo: %.v
\tcoqc $(PATHS) $(COQFLAGS) $<

.dependencies: $(SOURCES)
\tcoqdep $(PATHS) $(SOURCES) > $@

.PHONY: all
.DELETE_ON_ERROR:
include .dependencies
"""


def require_folder(folder: Path) -> None:
    """A folder that is new, empty, or an earlier project of ours, so that nothing of the user's is written over."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        makefile = folder / "Makefile"
        is_ours = makefile.is_file() and makefile.read_bytes().startswith(_MARK.encode())
        if not is_ours and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError(f"{folder}: expected a new or empty folder, or one that `bounds coq` wrote")
    except OSError as error:
        raise InputError(f"{folder}: expected a folder to write the project in: {error.strerror}") from None


def write_project(
    entries: Sequence[Entry], folder: Path, left_out: Collection[Entry] = ()
) -> dict[str, list[Entry | None]]:
    """Gives, for each line of each generated file, the entry that it is about."""
    require_folder(folder)
    generated = _coq_files(entries, left_out)
    texts = {f"checker/{path.name}": path.read_text(encoding="utf-8") for path in sorted(CHECKER.glob("*.v"))}
    texts |= {name: "".join(f"{passage.text}\n\n" for passage in passages) for name, passages in generated.items()}
    texts = {"Makefile": _makefile(texts), "_CoqProject": f"{_PATHS}\n", **texts}
    try:
        for part in ("checker", "certificates", "claims"):
            (folder / part).mkdir(exist_ok=True)
        for name, text in texts.items():
            path = folder / name
            if not path.is_file() or path.read_bytes() != text.encode():
                write_whole(path, text)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: cannot write it: {error.strerror}") from None
    return {
        name: [entry for text, entry in passages for _ in range(text.count("\n") + 2)]
        for name, passages in generated.items()
    }
