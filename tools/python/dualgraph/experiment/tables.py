"""The dual graph paper's tables, in Markdown, with a row or a few for each network."""

from collections.abc import Sequence
from typing import Any

from dualgraph.results import Generalization

Report = dict[str, Any]


def markdown(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [" | ".join(map(str, row)) for row in [header, ["---"] * len(header), *rows]]
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in lines)


def graphs(builds: Sequence[Report]) -> str:
    rows = [
        [
            number,
            f"{build['regions']:,}",
            f"{build['edges']:,}",
            f"{build['mean_degree']:.2f} +/- {build['degree_deviation']:.2f}",
            f"{build['seconds']['total']:.2f}",
            build["ranks"],
        ]
        for number, build in enumerate(builds, 1)
    ]
    return markdown("Graphs", ["Network", "Regions", "Edges", "Degree", "Seconds", "Ranks"], rows)


def audits(reports: Sequence[Report]) -> str:
    rows = [
        [
            number,
            f"{audit['false_edges']:,}",
            f"{1e4 * audit['false_edges'] / max(audit['edges'], 1):.4f}",
            f"{audit['multi_bit_edges']:,}",
            *("{errors:,} of {pairs:,}".format(**audit[x]) for x in ("random_pairs", "data_pairs")),
        ]
        for number, audit in enumerate(reports, 1)
    ]
    header = ["Network", "False edges", "Per 10,000 edges", "Edges of several bits"]
    return markdown("Errors of Hamming distance", [*header, "Random pairs", "Data pairs"], rows)


def auc_cell(result: Generalization, curve: str) -> str:
    return f"{result.auc(curve):.3f}".replace("nan", "none") if f"roc/{curve}" in result else "none"


def distances(results: Sequence[Generalization]) -> str:
    rows = [
        [
            number,
            f"{result.correct().mean():.1%}",
            metric,
            *(f"{x.mean():.2f}" if len(x) else "none" for x in result.groups(metric).values()),
            auc_cell(result, metric),
        ]
        for number, result in enumerate(results, 1)
        for metric in result.metrics()
    ]
    groups = [name.capitalize() for name in Generalization.GROUPS]
    header = ["Network", "Accuracy", "Metric", *groups, "AUC with the true label"]
    return markdown("Mean distances", header, rows)


def predictors(results: Sequence[Generalization]) -> str:
    curves = {f"{x}_to_predicted": f"{x} to the predicted class" for x in results[0].metrics()}
    curves |= {name: name for name in ("margin", "jacobian", "boundary")}
    rows = [
        [number, *(auc_cell(result, curve) for curve in curves)]
        for number, result in enumerate(results, 1)
    ]
    return markdown("Label-free AUC", ["Network", *map(str.capitalize, curves.values())], rows)
