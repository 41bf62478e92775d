#!/usr/bin/env python3
"""Turns the results of scripts/benchmark into the tables of the docs and the README, and a chart.

usage: publish_benchmark.py [CHECKOUT]

A page marks the place of each table with <!-- NAME --> and <!-- /NAME -->.
"""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Row = dict[str, Any]

FLOORS = {"raw": "Raw files", "raw-early": "Raw files, early writeback"}
PEERS = {
    "hdf5": "HDF5, plain",
    "hdf5-independent": "HDF5, independent",
    "hdf5-tuned": "HDF5, tuned",
    "hdf5-zfp": "HDF5, zfp",
    "h5py": "h5py",
    "adios2": "ADIOS2",
    "adios2-tuned": "ADIOS2, tuned",
    "adios2-direct": "ADIOS2, direct I/O",
    "adios2-one-call": "ADIOS2, all steps in one call",
    "pnetcdf": "PnetCDF",
    "pnetcdf-independent": "PnetCDF, independent",
    "tensorstore": "TensorStore",
    "tensorstore-tuned": "TensorStore, tuned",
}
OURS = {
    "cistern": "Cistern",
    "unsealed": "Cistern, unsealed",
    "cistern-durable": "Cistern, durable",
    "cistern-one-thread": "Cistern, one thread",
    "cistern-contiguous": "Cistern, from C order",
    "cistern-early": "Cistern, at first",
    "cistern-earlier": "An earlier release",
    "cistern-subfiles": "Cistern, subfiles",
    "cistern-mpio": "Cistern, mpio",
    "cistern-change": "Cistern, changing a file",
    "classic": "Cistern, classic",
    "cistern-async": "Cistern, blocked in async",
    "cistern-doubles": "Cistern, doubles",
    "cistern-store-as": "Cistern, doubles stored as floats",
    "cistern-rounded": "Cistern, with a tolerance",
}
METHODS = FLOORS | OURS | PEERS
PHASES = {"write": "Write", "tenth": "Write the tenth iteration of", "sync": "Write to disk",
          "read": "Read", "restart": "Restart from", "seal": "Read"}
# The README has these cases, and every other one that Cistern loses.
HEADLINE = {
    "write": {"fields", "particles", "small", "blocks", "packed", "e3sm, 16 ranks",
              "field-zstd, Python"},
    "tenth": {"small"},
    "sync": {"fields"},
    "read": {"fields", "small", "planes-gzip, Python"},
}


@dataclass(frozen=True)
class Case:
    """One workload on one number of ranks, in one phase: a row for each method."""

    workload: str
    ranks: int
    phase: str
    rows: dict[str, Row]

    @property
    def title(self) -> str:
        return self.workload + {1: ", Python", 2: ""}.get(self.ranks, f", {self.ranks} ranks")

    @property
    def ours(self) -> str:
        """A program that wants its data on the disk says so. Otherwise it sets no option."""
        return "cistern-durable" if "cistern-durable" in self.rows else "cistern"

    @property
    def action(self) -> str:
        durable = " (`durable`)" if self.ours != "cistern" else ""
        return f"{PHASES[self.phase]}{durable} {self.title}"

    def seconds(self, method: str) -> float:
        return float(self.rows[method]["lower_quartile"])

    def fastest(self, methods: Iterable[str]) -> str:
        """Empty if none of them has run."""
        return min((name for name in methods if name in self.rows), key=self.seconds, default="")

    def milliseconds(self, method: str) -> str:
        return milliseconds(self.seconds(method)) if method in self.rows else ""

    def ratio(self, method: str, other: str) -> str:
        if method not in self.rows or other not in self.rows:
            return ""
        return f"{self.seconds(method) / self.seconds(other):.2f}×"

    def is_lost(self) -> bool:
        return self.fastest([self.ours, *PEERS]) != self.ours


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{1 if seconds < 0.1 else 0}f}"


def cases_of(runs: dict[str, Any], prefix: str, phase: str) -> list[Case]:
    """Of the runs whose names start so. Only methods of one run are ever compared."""
    grouped: dict[tuple[str, str, int], dict[str, Row]] = {}
    for name in sorted(name for name in runs if name.startswith(prefix)):
        for row in runs[name].get("rows", []):
            if row["phase"] == phase:
                grouped.setdefault((name, row["workload"], row["ranks"]), {})[row["method"]] = row
    return [Case(workload, ranks, phase, rows) for (_, workload, ranks), rows in grouped.items()]


def table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] + ["---:"] * (len(head) - 1), *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if len(lines) > 2 else ""


def beside_peers(cases: list[Case]) -> str:
    """Cistern and the best peer; then its variants, the floors, and the peers that users know."""
    others = [method for method in (*OURS, *FLOORS, "hdf5", "h5py")
              if any(method in case.rows.keys() - {case.ours, case.fastest(PEERS)}
                     for case in cases)]

    def line(case: Case) -> list[str]:
        peer = case.fastest(PEERS)
        slowest = milliseconds(max(case.rows[case.ours]["seconds"]))
        return [case.title, f"{case.milliseconds(case.ours)} ({slowest})", PEERS.get(peer, ""),
                case.milliseconds(peer), case.ratio(peer, case.ours),
                *map(case.milliseconds, others)]

    ours = " or ".join(dict.fromkeys(OURS[case.ours] for case in cases))
    return table(["Milliseconds", f"{ours} (slowest run)", "Best peer", "Its time",
                  "Cistern's speed against it", *(METHODS[method] for method in others)],
                 map(line, cases))


def headline_cases(runs: dict[str, Any]) -> list[Case]:
    cases = [case for phase in PHASES for part in ("peers", "python", "seal")
             for case in cases_of(runs, part, phase)]
    return [case for case in cases
            if case.title in HEADLINE.get(case.phase, ()) or case.is_lost()]


def headline(cases: list[Case]) -> str:
    def line(case: Case) -> list[str]:
        peer = case.fastest(PEERS)
        return [case.action, case.milliseconds(case.ours), PEERS.get(peer, ""),
                case.milliseconds(peer), case.ratio(peer, case.ours),
                case.milliseconds(case.fastest(FLOORS))]

    return table(["Work", "Cistern, ms", "Best peer", "Its ms", "Cistern's speed against it",
                  "Raw files, ms"], map(line, cases))


def memory_and_size(cases: list[Case]) -> str:
    def line(case: Case) -> list[str]:
        peer = case.fastest(PEERS)
        return [case.title, PEERS.get(peer, ""),
                *(f"{case.rows[method][key] / 1e6:.0f}" if method else ""
                  for key in ("peak_bytes", "file_bytes") for method in (case.ours, peer))]

    return table(["MB", "Best peer", "Cistern's memory", "The peer's", "Cistern's output",
                  "The peer's"], map(line, cases))


def one_by_one(cases: list[Case]) -> str:
    return table(["Workload", "Method", "Milliseconds", "Peak memory, MB", "File, MB"],
                 ([case.title, METHODS[method], case.milliseconds(method),
                   f"{row['peak_bytes'] / 1e6:.0f}", f"{row['file_bytes'] / 1e6:.1f}"]
                  for case in cases for method, row in case.rows.items()))


def software(runs: dict[str, Any]) -> str:
    machines = [runs[name]["machine"] for name in sorted(runs) if name.startswith("peers")]
    return "".join("Cistern {cistern}, HDF5 {hdf5}, {mpi}, {cores} cores.".format(**machine)
                   for machine in machines[:1])


def growth(rows: list[Row]) -> str:
    """The operation that grows most steeply, for each subject."""

    def worst(subject: str, key: str) -> str:
        row = max((row for row in rows if row["subject"] == subject), key=lambda row: row[key])
        return f"{row[key]:.1f}× ({row['operation']}, {row['form']})"

    return table(["Subject", "Highest ratio of times", "Highest ratio of memory"],
                 ([subject, worst(subject, "time_ratio"), worst(subject, "memory_ratio")]
                  for subject in dict.fromkeys(row["subject"] for row in rows)))


def meshes(rows: list[Row]) -> str:
    return table(["Measured", "Beside", "Cistern", "Peer", "Ratio", "Target"],
                 ([row["subject"], row["peer"],
                   *(f"{row[key]:.3g} {row['unit']}" for key in ("value", "peer_value")),
                   f"{row['ratio']:.2f}×", f"at most {row['most']:g}×" if row["most"] else ""]
                  for row in rows))


def languages(rows: list[Row]) -> str:
    return table(["Workload", "From", "Seconds", "Time against the first", "Peak memory, MB"],
                 ([row["workload"], row["method"], f"{row['lower_quartile']:.3f}",
                   f"{row['ratio']:.2f}×", f"{row['peak_bytes'] / 1e6:.0f}"] for row in rows))


def on_test_hosts(runs: dict[str, Any], phase: str) -> str:
    """Each method's time over that of raw files in the same run."""
    lines: dict[tuple[str, str, str], dict[str, str]] = {}
    for name in sorted(runs, key=lambda name: name.endswith("adios2")):
        if match := re.fullmatch(r"cluster-(cephfs|moosefs)-(\d)-\w+", name):
            file_system = {"cephfs": "CephFS", "moosefs": "MooseFS"}[match[1]]
            for case in cases_of(runs, name, phase):
                cells = lines.setdefault((file_system, match[2], case.workload), {})
                for method in case.rows:
                    ratio = "" if method == "raw" else f" ({case.ratio(method, 'raw')})"
                    cells.setdefault(method, f"{case.seconds(method):.3f}{ratio}")
    if not lines:
        return "Nothing was measured on test hosts."
    methods = [method for method in METHODS if any(method in cells for cells in lines.values())]
    return table(["File system", "Hosts", "Workload", *(METHODS[method] for method in methods)],
                 ([*key, *(lines[key].get(method, "") for method in methods)]
                  for key in sorted(lines)))


def simulation(runs: dict[str, Any]) -> str:
    jobs = {layout: runs[name]["simulation"]
            for layout, name in (("Lustre", "cluster-simulation-lustre"),
                                 ("Others", "cluster-simulation")) if name in runs}
    if not jobs:
        return "Nothing was simulated."
    roles = table(
        ["File system", "Padding", "Role", "Ranks", "Seconds", "Peak memory, MB", "Messages sent",
         "Messages received"],
        ([layout, f"{job['padding_bytes'] / job['data_bytes']:.2%}", role["role"],
          f"{role['ranks']:,}", f"{role['seconds']:.2f}", f"{role['peak_bytes'] / 1e6:.0f}",
          f"{role['messages_sent']:,}", f"{role['messages_received']:,}"]
         for layout, job in jobs.items() for role in job["roles"]))
    job = next(iter(jobs.values()))
    return (f"{job['ranks']:,} ranks on {job['nodes']:,} nodes write "
            f"{job['data_bytes'] / 1e12:.3g} TB in {job['writes']:,} calls.\n\n{roles}")


def cluster_sections(runs: dict[str, Any]) -> dict[str, str]:
    return {"cluster_write": on_test_hosts(runs, "write"),
            "cluster_read": on_test_hosts(runs, "read"),
            "simulation": simulation(runs)}


def planner(rows: list[Row]) -> str:
    return table(["Simulated ranks", "Seconds", "Peak memory, MB"],
                 ([f"{row['ranks']:,}", f"{row['lower_quartile']:.3f}",
                   f"{row['peak_bytes'] / 1e6:.0f}"] for row in rows))


def sections(runs: dict[str, Any]) -> dict[str, str]:
    def variants(*names: str) -> str:
        return one_by_one([case for name in names
                           for case in cases_of(runs, f"variants-{name}", "write")])

    def rows(run: str, key: str) -> list[Row]:
        return list(runs.get(run, {}).get(key, []))

    return {
        "software": software(runs),
        "headline": headline(headline_cases(runs)),
        **{phase: beside_peers(cases_of(runs, "seal" if phase == "seal" else "peers", phase))
           for phase in PHASES},
        **{f"python_{phase}": beside_peers(cases_of(runs, "python", phase))
           for phase in ("write", "read")},
        "memory": memory_and_size(cases_of(runs, "peers", "write")),
        "ways": variants("ways", "chunks", "background", "store-as", "turbulence"),
        "languages": languages(rows("variants-languages", "languages")),
        "meshes": meshes(rows("meshes", "meshes")),
        "planner": planner(rows("scale-planner", "planner")),
        "growth": growth(rows("scale-growth", "growth")),
    }


def add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: object) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    ElementTree.SubElement(parent, tag, named).text = text


def chart(cases: list[Case]) -> ElementTree.ElementTree:
    """A group of bars for each case, in two columns, and each group on a scale of its own."""
    column, left, longest, pitch = 450, 150, 230, 18
    group = 4 * pitch + 10
    lines = (len(cases) + 1) // 2
    svg = ElementTree.Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif",
                "font-size": "12", "width": str(2 * column), "height": str(44 + lines * group)})
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", "Milliseconds on one node, beside the best peer; shorter is better",
        x=12, y=24, font_size=15)
    for index, case in enumerate(cases):
        x, y = index // lines * column, 52 + index % lines * group
        add(svg, "text", case.action.replace("`", ""), x=x + 12, y=y, font_weight="bold")
        bars = {case.ours: "#1f6fb2", case.fastest(PEERS): "#d9822b",
                case.fastest(FLOORS): "#9aa0a6"}
        bars.pop("", None)
        slowest = max(map(case.seconds, bars))
        for method, colour in bars.items():
            y += pitch
            width = max(1, round(longest * case.seconds(method) / slowest))
            name = "Raw files" if method in FLOORS else METHODS[method]
            add(svg, "text", name, x=x + left - 8, y=y, text_anchor="end")
            add(svg, "rect", x=x + left, y=y - 11, width=width, height=14, fill=colour)
            add(svg, "text", case.milliseconds(method), x=x + left + width + 6, y=y)
    ElementTree.indent(svg)
    return ElementTree.ElementTree(svg)


def fill(page: Path, texts: dict[str, str]) -> None:
    def section(match: re.Match[str]) -> str:
        text = texts[match[1]] or "Not measured for this version; `scripts/benchmark` does it."
        return f"<!-- {match[1]} -->\n{text}\n<!-- /{match[1]} -->"

    old = page.read_text(encoding="utf-8")
    page.write_text(re.sub(r"<!-- (\w+) -->.*?<!-- /\1 -->", section, old, flags=re.DOTALL),
                    encoding="utf-8")


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    results = root / "docs" / "performance"
    runs = {path.stem: json.loads(path.read_bytes()) for path in results.glob("*.json")}
    texts = sections(runs)
    for page in ("docs/performance.md", "README.md"):
        fill(root / page, texts)
    fill(root / "docs/clusters.md", cluster_sections(runs))
    chart(headline_cases(runs)).write(results / "headline.svg", encoding="utf-8")


if __name__ == "__main__":
    main()
