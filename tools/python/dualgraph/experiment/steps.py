"""The steps of an experiment. Each reads what earlier ones left in the output folder."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dualgraph.errors import InputError
from dualgraph.experiment import data, tables
from dualgraph.experiment.settings import Settings
from dualgraph.plot import PlotOptions, save_figure
from dualgraph.program import Program
from dualgraph.pytorch import export_module, import_torch
from dualgraph.results import Generalization


@dataclass(frozen=True)
class Experiment:
    settings: Settings
    data_folder: Path | None
    folder: Path
    program: Program
    log: Callable[[str], None]

    @property
    def networks(self) -> list[str]:
        return [f"network-{i + 1}" for i in range(len(self.settings.hidden))]

    @property
    def snapshots(self) -> list[str]:
        epochs = sorted(self.settings.snapshots) if self.settings.has_graphs else []
        return [f"epoch-{epoch}" for epoch in epochs]

    def files(self, names: list[str], ending: str) -> list[Path]:
        return [self.folder / (name + ending) for name in names]

    def run(self, name: str, command: str, *operands: Path, **options: object) -> None:
        self.log(f"{name}: {command}")
        report = self.program.run(command, *operands, **options)
        (self.folder / f"{name}.{command}.json").write_text(json.dumps(report, indent=2) + "\n")

    def reports(self, command: str) -> list[dict[str, Any]]:
        try:
            return [
                json.loads(x.read_text()) for x in self.files(self.networks, f".{command}.json")
            ]
        except (FileNotFoundError, ValueError) as error:
            raise InputError(f"an earlier step has not finished: {error}") from error

    def train(self) -> None:
        settings = self.settings
        train, test = data.load(settings, self.data_folder)
        x = data.prepare(train.x, settings)
        torch = import_torch()
        from dualgraph.experiment import training

        np.savez(self.folder / "train.npz", x=train.x, y=train.y)
        np.savez(self.folder / "test.npz", x=test.x, y=test.y)
        example = torch.as_tensor(x[:1])
        for index, (name, hidden) in enumerate(zip(self.networks, settings.hidden, strict=True)):
            self.log(f"{name}: train")
            seed = settings.seed + index
            classes = int(train.y.max()) + 1
            model = training.classifier(x.shape[1:], hidden, classes, settings.channels, seed)
            for epoch in training.train(
                model, x, train.y, settings.epochs, settings.learning_rate, settings.batch, seed
            ):
                if name == self.networks[-1] and epoch in settings.snapshots:
                    export_module(model, example, self.folder / f"epoch-{epoch}.onnx")
            export_module(model, example, self.folder / f"{name}.onnx")

    def build(self) -> None:
        for name in self.networks + self.snapshots if self.settings.has_graphs else []:
            network, graph = self.folder / f"{name}.onnx", self.folder / f"{name}.h5"
            self.run(name, "build", network, output=graph, box=self.settings.box)

    def data_options(self) -> dict[str, object]:
        changes = ("shrink", "scale", "mean", "std")
        return {part: self.folder / f"{part}.npz" for part in ("train", "test")} | {
            key: getattr(self.settings, key)
            for key in changes
            if getattr(self.settings, key) != getattr(Settings, key)
        }

    def generalization(self) -> None:
        for name in self.networks:
            source = self.folder / (name + (".h5" if self.settings.has_graphs else ".onnx"))
            output = self.folder / f"{name}.generalization.h5"
            self.run(name, "generalization", source, output=output, **self.data_options())

    def audit(self) -> None:
        for name in self.networks if self.settings.has_graphs else []:
            graph = self.folder / f"{name}.h5"
            self.run(name, "audit", graph, pairs=self.settings.pairs, **self.data_options())

    def compare(self) -> None:
        if graphs := self.files(self.snapshots, ".h5"):
            self.run("epochs", "compare", *graphs, output=self.folder / "epochs.h5")

    def figures(self) -> None:
        def draw(name: str, results: list[Path], options: PlotOptions) -> None:
            self.log(f"{name}.png")
            save_figure(results, self.folder / f"{name}.png", options)

        graphs = self.files(self.networks, ".h5")
        if self.settings.data == "spirals":
            draw("regions", graphs, PlotOptions(data=self.folder / "train.npz", dual=True))
        if self.settings.has_graphs:
            draw("degrees", graphs, PlotOptions(kind="degrees"))
        if self.snapshots:
            draw("epochs", [self.folder / "epochs.h5"], PlotOptions())
        draw("generalization", self.files(self.networks, ".generalization.h5"), PlotOptions())

    def tables(self) -> None:
        parts = []
        if self.settings.has_graphs:
            parts += [tables.graphs(self.reports("build")), tables.audits(self.reports("audit"))]
        results = [Generalization(x) for x in self.files(self.networks, ".generalization.h5")]
        parts += [tables.distances(results), tables.predictors(results)]
        (self.folder / "tables.md").write_text("\n".join(parts))


STEPS = ("train", "build", "generalization", "audit", "compare", "figures", "tables")
