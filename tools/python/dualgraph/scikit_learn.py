"""From scikit-learn's MLPs, alone or behind scalers."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

from dualgraph.aliases import Floats
from dualgraph.arrays import floats, refuse_type
from dualgraph.engine import call, compiled, note
from dualgraph.errors import InputError

SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)


def steps_of(model: Any) -> Iterator[Any]:
    """The steps of nested pipelines. Of a search over parameters, it takes the best model."""
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            yield from steps_of(step)
    elif model is not None and not (isinstance(model, str) and model == "passthrough"):
        yield model


def operations_of(scaler: Any) -> Iterator[tuple[str, Floats]]:
    """The operations of a scaler's `transform`, in their order."""
    if isinstance(scaler, MinMaxScaler):
        yield "multiply", scaler.scale_
        yield "add", scaler.min_
    elif isinstance(scaler, MaxAbsScaler):
        yield "divide", scaler.scale_
    else:
        is_robust = isinstance(scaler, RobustScaler)
        if scaler.with_centering if is_robust else scaler.with_mean:
            yield "add", -(scaler.center_ if is_robust else scaler.mean_)
        if scaler.with_scaling if is_robust else scaler.with_std:
            yield "divide", scaler.scale_
    if getattr(scaler, "clip", False):
        yield "clip", np.array(getattr(scaler, "feature_range", (-1, 1)))


def check_steps(scalers: list[Any], mlp: Any) -> None:
    if not isinstance(mlp, MLPClassifier | MLPRegressor):
        refuse_type("model", "an MLPClassifier or an MLPRegressor, alone or in a Pipeline", mlp)
    for step in scalers:
        # A subclass could transform in another way.
        if type(step) not in SCALERS:
            known = ", ".join(scaler.__name__ for scaler in SCALERS)
            raise InputError(f"the pipeline's {type(step).__name__} is not one of {known}")
    for step in [*scalers, mlp]:
        if not hasattr(step, "n_features_in_"):
            raise InputError(f"the {type(step).__name__} has not been fitted")
    if mlp.activation != "relu":
        raise InputError(f"the MLP's activation must be 'relu', not '{mlp.activation}'")


def classes_of(mlp: Any) -> list[Hashable] | None:
    if mlp.out_activation_ != "identity":
        note(f"the network ends before the MLP's final {mlp.out_activation_} function")
    if mlp.out_activation_ == "logistic" and mlp.n_outputs_ > 1:
        note("the MLP gives several labels to a point, but a class here is its largest output")
        return None
    return mlp.classes_.tolist() if len(getattr(mlp, "classes_", ())) > 1 else None


def read_estimator(
    model: object, tensor: str | None
) -> tuple["compiled.Problem", list[Hashable] | None, list[str] | None]:
    """The network, the labels of its classes, and the names of its inputs."""
    *scalers, mlp = list(steps_of(model)) or [model]
    check_steps(scalers, mlp)
    if tensor not in (None, ":logits"):
        raise InputError(f"`tensor` can only be ':logits' for an MLP, not {tensor!r}")
    is_whole = mlp.out_activation_ == "identity" or tensor is not None
    ending = None if is_whole else f"the {mlp.out_activation_} function"
    scalings = [
        (type(scaler).__name__, operation, floats("model", operand))
        for scaler in scalers
        for operation, operand in operations_of(scaler)
    ]
    layers = [
        (floats("model", weights.T), floats("model", bias))
        for weights, bias in zip(mlp.coefs_, mlp.intercepts_, strict=True)
    ]
    features = getattr([*scalers, mlp][0], "feature_names_in_", None)
    problem = call(compiled.from_arrays, {"dropped_ending": ending}, layers, scalings)
    return problem, classes_of(mlp), None if features is None else list(features)
