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

METHODS = {
    "raw": "Raw file per rank",
    "hdf5": "Plain HDF5",
    "hdf5-independent": "Plain HDF5, independent",
    "adios2": "ADIOS2, default",
    "adios2-tuned": "ADIOS2, tuned",
    "cistern": "Cistern",
    "cistern-subfiles": "Cistern, subfiles",
    "cistern-mpio": "Cistern, mpio",
    "cistern-change": "Cistern, changing a file",
    "classic": "Cistern, classic",
    "cistern-async": "Cistern, blocked in async",
    "cistern-doubles": "Cistern, doubles",
    "cistern-store-as": "Cistern, doubles stored as floats",
    "cistern-rounded": "Cistern, with a tolerance",
    "hdf5-zfp": "Plain HDF5, zfp",
}
READING_SUBJECTS = {
    "datasets": "Python: 5,000 datasets and their 4 attributes each",
    "iterations": "Python: one value from each of 1,000 iterations",
    "field-gzip": "Python: a gzip field",
    "field-none": "Python: an uncompressed field",
    "threads": "Python: two threads, on different iterations",
    "listing": "`cistern ls` on 10,000 iterations",
}
READING_PEERS = {
    "h5py": "h5py",
    "adios2": "ADIOS2",
    "adios2-one-call": "ADIOS2, all steps in one call",
    "tensorstore": "TensorStore",
    "one-thread": "one thread",
    "earlier": "an earlier release",
}
MAIN_RUNS = ("large", "small", "small-8", "packed")
DEBIAN_RUNS = (*MAIN_RUNS, "variants", "restart-blocks", "uneven")


@dataclass(frozen=True)
class Case:
    """One workload on one number of ranks, in one phase: a row for each method."""

    workload: str
    ranks: int
    rows: dict[str, Row]

    @property
    def title(self) -> str:
        return self.workload if self.ranks == 2 else f"{self.workload}, {self.ranks} ranks"

    def seconds(self, method: str) -> float:
        return float(self.rows[method]["lower_quartile"])

    def ratio(self, method: str, other: str) -> str:
        if method not in self.rows or other not in self.rows:
            return ""
        return f"{self.seconds(method) / self.seconds(other):.2f}×"


def cases_of(runs: dict[str, Any], names: Iterable[str], phase: str) -> list[Case]:
    grouped: dict[tuple[str, int], dict[str, Row]] = {}
    for name in names:
        for row in runs.get(name, {"rows": []})["rows"]:
            if row["phase"] == phase:
                grouped.setdefault((row["workload"], row["ranks"]), {})[row["method"]] = row
    return [Case(workload, ranks, rows) for (workload, ranks), rows in grouped.items()]


def table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] + ["---:"] * (len(head) - 1), *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if len(lines) > 2 else ""


def by_method(cases: list[Case], cell: str) -> str:
    """A column per method. `cell` is a format over a row's fields, and those in megabytes."""

    def text(row: Row) -> str:
        return cell.format(**row, peak=row["peak_bytes"] / 1e6, file=row["file_bytes"] / 1e6)

    methods = [method for method in METHODS if any(method in case.rows for case in cases)]
    return table(
        ["Workload", *(METHODS[method] for method in methods)],
        ([case.title, *(text(case.rows[m]) if m in case.rows else "" for m in methods)]
         for case in cases))


def headline(writes: list[Case], reads: list[Case]) -> str:
    read_gain = {case.title: case.ratio("hdf5", "cistern") for case in reads}
    return table(
        ["Workload", "Write, seconds", "Time against raw files", "Speed against plain HDF5",
         "Read speed against plain HDF5"],
        ([case.title, f"{case.seconds('cistern'):.3f}", case.ratio("cistern", "raw"),
          case.ratio("hdf5", "cistern"), read_gain.get(case.title, "")] for case in writes))


def software(run: Any) -> str:
    return "Cistern {cistern}, HDF5 {hdf5}, {mpi}, {cores} cores.".format(**run["machine"])


def chunks(runs: dict[str, Any]) -> str:
    counts = {"chunks": "1,000,000", "chunks-10x": "10,000,000"}
    return table(
        ["Chunks", "Method", "Write, seconds", "Metadata, seconds", "Peak memory, MB"],
        ([count, METHODS[row["method"]], f"{row['lower_quartile']:.3f}",
          f"{row['breakdown']['metadata']:.3f}", f"{row['peak_bytes'] / 1e6:.0f}"]
         for name, count in counts.items() for row in runs.get(name, {"rows": []})["rows"]))


def smaller(runs: dict[str, Any]) -> str:
    return table(
        ["Workload", "Method", "Write, seconds", "File, MB", "Compression ratio"],
        ([case.workload, METHODS[method], f"{case.seconds(method):.3f}",
          f"{row['file_bytes'] / 1e6:.1f}",
          f"{row['bytes'] / row['file_bytes']:.1f}" if case.workload == "turbulence" else ""]
         for case in cases_of(runs, ["store-as", "turbulence"], "write")
         for method, row in case.rows.items()))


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


def beside_peers(runs: dict[str, Any]) -> str:
    """Cistern's speed over that of each peer in the same run, the fastest peer first."""

    def line(title: str, rows: dict[str, Row], names: dict[str, str]) -> list[str]:
        seconds = {method: row["lower_quartile"] for method, row in rows.items()}
        ours = seconds.pop("cistern")
        gains = [f"{seconds[peer] / ours:.2f}× {names[peer]}"
                 for peer in sorted(seconds, key=seconds.__getitem__)]
        return [title, f"{ours:.4f}", "".join(gains[:1]), "; ".join(gains[1:])]

    compiled = ("reading-small", "reading-small-10x", "reading-large")
    lines = [line(f"`{case.workload}`, {phase}", case.rows, METHODS)
             for phase in ("read", "restart") for case in cases_of(runs, compiled, phase)]
    subjects: dict[str, dict[str, Row]] = {}
    for row in runs.get("reading-python", {"reading": []})["reading"]:
        subjects.setdefault(row["subject"], {})[row["method"]] = row
    lines += [line(READING_SUBJECTS[name], rows, READING_PEERS) for name, rows in subjects.items()]
    return table(["Reading", "Seconds", "Speed against the fastest peer", "Against the others"],
                 lines)


def on_test_hosts(runs: dict[str, Any], phase: str) -> str:
    """Each method's time over that of raw files in the same run."""
    lines: dict[tuple[str, str, str], dict[str, str]] = {}
    for name in sorted(runs, key=lambda name: name.endswith("adios2")):
        if match := re.fullmatch(r"cluster-(cephfs|moosefs)-(\d)-\w+", name):
            file_system = {"cephfs": "CephFS", "moosefs": "MooseFS"}[match[1]]
            for case in cases_of(runs, [name], phase):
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
    if "cluster-simulation" not in runs:
        return "Nothing was simulated."
    job = runs["cluster-simulation"]["simulation"]
    roles = table(
        ["Role", "Ranks", "Seconds", "Peak memory, MB", "Messages sent", "Messages received",
         "Opens"],
        ([role["role"], f"{role['ranks']:,}", f"{role['seconds']:.2f}",
          f"{role['peak_bytes'] / 1e6:.0f}", f"{role['messages_sent']:,}",
          f"{role['messages_received']:,}", str(role["opens"])] for role in job["roles"]))
    return (f"{job['ranks']:,} ranks on {job['nodes']:,} nodes write "
            f"{job['data_bytes'] / 1e12:.3g} TB in {job['writes']:,} calls. The file has "
            f"{job['chunks']:,} chunks,\n{job['metadata_bytes'] / 1e6:,.0f} MB of metadata, and "
            f"{job['padding_bytes'] / job['data_bytes']:.2%} of padding.\n\n{roles}")


def cluster_sections(runs: dict[str, Any]) -> dict[str, str]:
    return {"cluster_write": on_test_hosts(runs, "write"),
            "cluster_read": on_test_hosts(runs, "read"),
            "simulation": simulation(runs)}


def sections(runs: dict[str, Any]) -> dict[str, str]:
    times = "{lower_quartile:.3f} ({median:.3f}, {spread:.0%})"
    writes = cases_of(runs, DEBIAN_RUNS, "write")
    reads = cases_of(runs, DEBIAN_RUNS, "read")
    adios2 = "ADIOS2 was not measured."
    if "adios2" in runs:
        peers = by_method(cases_of(runs, ["adios2"], "write"), times)
        adios2 = f"{software(runs['adios2'])}\n\n{peers}"
    return {
        "software": software(runs["large"]),
        "headline": headline(cases_of(runs, MAIN_RUNS, "write"), reads),
        "ratios": headline(writes, reads),
        "write": by_method(writes, times),
        "sync": by_method(cases_of(runs, ["sync"], "sync"), times),
        "read": by_method(reads, times),
        "restart": by_method(cases_of(runs, DEBIAN_RUNS, "restart"), times),
        "memory": by_method(writes, "{peak:.0f}"),
        "size": by_method(writes, "{file:.1f}"),
        "adios2": adios2,
        "peers": beside_peers(runs),
        "chunks": chunks(runs),
        "smaller": smaller(runs),
        "background": by_method(cases_of(runs, ["background"], "write"), times),
        "growth": growth(runs["growth"]["growth"]) if "growth" in runs else "",
        "meshes": meshes(runs["meshes"]["meshes"]) if "meshes" in runs else "",
        "languages": languages(runs["languages"]["languages"]) if "languages" in runs else "",
        "planner": table(
            ["Simulated ranks", "Seconds", "Peak memory, MB"],
            ([f"{row['ranks']:,}", f"{row['lower_quartile']:.3f}", f"{row['peak_bytes'] / 1e6:.0f}"]
             for row in runs["planner"]["planner"])),
    }


def add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: object) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    ElementTree.SubElement(parent, tag, named).text = text


def chart(cases: list[Case]) -> ElementTree.ElementTree:
    """A group of bars for each case, each group on a scale of its own."""
    colours = {"raw": "#9aa0a6", "hdf5": "#d9822b", "cistern": "#1f6fb2"}
    left, longest, pitch = 150, 440, 22
    svg = ElementTree.Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif",
                "font-size": "13", "width": "680"})
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", "Seconds to write, on one node (2 ranks unless stated); shorter is better",
        x=12, y=24, font_size=15)
    y = 36
    for case in cases:
        methods = [method for method in colours if method in case.rows]
        slowest = max(case.seconds(method) for method in methods)
        y += pitch
        add(svg, "text", case.title, x=12, y=y, font_weight="bold")
        for method in methods:
            y += pitch
            width = max(1, round(longest * case.seconds(method) / slowest))
            add(svg, "text", METHODS[method], x=left - 8, y=y, text_anchor="end")
            add(svg, "rect", x=left, y=y - 13, width=width, height=17, fill=colours[method])
            add(svg, "text", f"{case.seconds(method):.3f}", x=left + width + 6, y=y)
        y += 8
    svg.set("height", str(y + 12))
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
    if not {"large", "planner"} <= runs.keys():
        sys.exit(f"{results} lacks results: run scripts/benchmark")
    texts = sections(runs)
    for page in ("docs/performance.md", "README.md"):
        fill(root / page, texts)
    fill(root / "docs/clusters.md", cluster_sections(runs))
    chart(cases_of(runs, MAIN_RUNS, "write")).write(results / "write.svg", encoding="utf-8")


if __name__ == "__main__":
    main()
