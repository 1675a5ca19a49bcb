"""The error for a caller's mistake, as opposed to a bug."""


class MinExpError(ValueError):
    """Raised for a rule, a table or a setting that cannot be used."""


class CellError(MinExpError):
    """Raised for one cell that does not fit its field. It quotes no value.

    Attributes:
        row: The row's label in the table's index.
        column: The field's name.
        cause: What is wrong with the cell.
    """

    def __init__(self, row: object, column: str, cause: str) -> None:
        super().__init__(row, column, cause)
        self.row, self.column, self.cause = row, column, cause

    def __str__(self) -> str:
        return f"row {self.row!r}, column {self.column!r}: {self.cause}"
