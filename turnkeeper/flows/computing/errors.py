"""What can go wrong in computing. A message never quotes a value, which may be personal."""


class ExpressionError(Exception):
    def __init__(self, cause: str, *, certain: bool = False) -> None:
        super().__init__(cause)
        self.certain = certain
        """It would fail with any values of the same types."""


class TemplateError(Exception):
    pass
