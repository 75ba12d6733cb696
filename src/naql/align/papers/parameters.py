"""Validate the stage parameters of a pipeline file."""

from naql.errors import UsageError


def require_at_least(minimum: float, **parameters: float) -> None:
    """Raise `UsageError` for the first of `parameters` that is below `minimum` or is NaN."""
    for name, value in parameters.items():
        if not value >= minimum:
            raise UsageError(f"parameter {name!r} must be {minimum} or more, not {value}")
