"""The equation for LaTeX's math mode."""

from typing import ClassVar

from core.curves.expression import Expression
from core.export.printed import Notation
from core.export.printer import ATOM, POWER
from core.export.text import digits

_TERMS_PER_LINE = 3
_IN_TEXT = str.maketrans(
    {each: "\\" + each for each in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "×": r"\texttimes{}",
        "…": r"\dots{}",
        "-": "{-}",  # or two in a row would join into a dash
    }
)
_IN_MATH = str.maketrans({"τ": r"\tau ", "ξ": r"\xi ", "′": "'"})


class Latex(Notation):
    minus, times = " - ", r" \cdot "
    either_sign = r"(\pm 1)"
    calls: ClassVar = {
        **{name: rf"\{name}\left({{0}}\right)" for name in ("exp", "sin", "cos", "tan", "tanh")},
        **{name: rf"\{name}\left({{0}}, {{1}}\right)" for name in ("max", "min")},
        "log": r"\ln\left({0}\right)",
        "atan": r"\arctan\left({0}\right)",
        "sqrt": r"\sqrt{{{0}}}",
        "abs": r"\left|{0}\right|",
        "floor": r"\left\lfloor {0} \right\rfloor",
        "mod": r"\operatorname{{mod}}\left({0}, {1}\right)",
        "month": r"\operatorname{{month}}\left({0}\right)",
        "divide": r"\frac{{{0}}}{{{1}}}",
        "greater": "[{0} > {1}]",
        "equals": "[{0} = {1}]",
    }

    def symbol(self, letter: str, number: int) -> str:
        letter = letter.translate(_IN_MATH)
        return (f"{{{letter}}}" if "'" in letter else letter) + (f"_{{{number}}}" if number else "")

    def words(self, text: str) -> str:
        return rf"\text{{{text.translate(_IN_TEXT)}}}"

    def number(self, value: float) -> str:
        mantissa, _, exponent = digits(value).partition("e")
        return rf"{{{mantissa} \times 10^{{{exponent}}}}}" if exponent else mantissa

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"

    def operation(self, node: Expression) -> tuple[str, int]:
        if node.op == "power":
            return f"{self.text(node.operands[0], ATOM)}^{{{self.text(node.operands[1])}}}", POWER
        return self.calls[node.op].format(*map(self.text, node.operands)), POWER if node.op == "divide" else ATOM

    def source(self) -> str:
        rows: list[str] = []
        for left, summands in [*self.statements(), *self.definitions()]:
            first, *more = (
                "".join(summands[at : at + _TERMS_PER_LINE]) for at in range(0, len(summands), _TERMS_PER_LINE)
            )
            # Braced, or a [ would be an argument of the \\ before it.
            rows += [f"{f'{{{left}}}' if rows else left} &= {first}", *(rf"&\quad{row}" for row in more)]
        comments = [f"% {line}" for line in self.program.remarks]
        if len(rows) == 1:
            return "\n".join([*comments, rows[0].replace(" &= ", " = ", 1)])
        return "\n".join([*comments, r"\begin{aligned}", " \\\\\n".join(rows), r"\end{aligned}"])

    def usage(self) -> str:
        return "Paste it between \\[ and \\], with amsmath loaded. Names outside Latin script need XeLaTeX or LuaLaTeX."
