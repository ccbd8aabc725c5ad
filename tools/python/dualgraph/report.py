"""What a command reports, as attributes."""

from collections.abc import Callable
from typing import Any, TypeVar

AnyReport = TypeVar("AnyReport", bound="Report")


class Fields(dict[str, Any]):
    """An object of the JSON, whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no '{name}' among {', '.join(self)}")
        return self[name]


class FieldsAndMethod(Fields):
    """For a key that is also the name of a method, as `metrics` is."""

    def __init__(self, fields: Fields, method: Callable[..., Any]) -> None:
        super().__init__(fields)
        self.method = method

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.method(*arguments, **keywords)


def nested(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields({key: nested(member) for key, member in value.items()})
    return [nested(item) for item in value] if isinstance(value, list) else value


class Report:
    """The keys of a command's JSON are its attributes, and `print` shows the command's lines."""

    json: Fields = Fields()
    _text = ""

    def with_fields(self: AnyReport, fields: dict[str, Any], text: str) -> AnyReport:
        self.json, self._text = nested(fields), text.rstrip()
        for name, value in self.json.items():
            if isinstance(value, Fields) and callable(getattr(type(self), name, None)):
                setattr(self, name, FieldsAndMethod(value, getattr(self, name)))
        return self

    def __getattr__(self, name: str) -> Any:
        if name not in self.json:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return self.json[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.json})

    def __repr__(self) -> str:
        return self._text
