"""The equation for LaTeX's math mode."""

from core.export.inverse import describe_inverse
from core.export.polynomial import READABLE, polynomial
from core.export.printed import Notation
from core.export.text import digits
from core.model import Model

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
        "…": r"\dots{}",
        "-": "{-}",  # or two in a row would join into a dash
    }
)
_IN_MATH = str.maketrans({"τ": r"\tau ", "ξ": r"\xi ", "′": "'"})


class _Latex(Notation):
    minus, times = " - ", r" \cdot "

    def symbol(self, letter: str, number: int) -> str:
        letter = letter.translate(_IN_MATH)
        return (f"{{{letter}}}" if "'" in letter else letter) + (f"_{{{number}}}" if number else "")

    def words(self, text: str) -> str:
        return rf"\text{{{text.translate(_IN_TEXT)}}}"

    def number(self, value: float) -> str:
        mantissa, _, exponent = digits(value).partition("e")
        return rf"{{{mantissa} \times 10^{{{exponent}}}}}" if exponent else mantissa

    def power(self, base: str, power: int) -> str:
        return f"{base}^{{{power}}}" if power > 1 else base

    def root(self, text: str) -> str:
        return rf"\sqrt{{{text}}}"

    def ratio(self, above: str, below: str) -> str:
        return rf"\frac{{{above}}}{{{below}}}"

    def either_sign(self, place: int) -> str:
        return r"(\pm 1)"


def latex(model: Model, inverse: bool) -> str:
    if inverse:
        description = describe_inverse(model, READABLE)
        output, remarks = description.output, description.remarks
        notation = _Latex(description.inputs, output.name)
        left = notation.name(output.name) + (notation.in_units(output) if output.kind == "date" else "")
        summands, where = description.arithmetic(notation), notation.definitions(0)
    else:
        curve = polynomial(model, READABLE)
        notation = _Latex(curve.variables, model.target)
        left, remarks = notation.name(model.target), ()
        summands, where = notation.spell_out(model, curve.monomials)

    signed = notation.signed(summands)
    first, *more = ("".join(signed[at : at + _TERMS_PER_LINE]) for at in range(0, len(signed), _TERMS_PER_LINE))
    comments = [f"% {line}" for line in (*remarks, model.shortfall) if line]
    if not more and not where:
        return "\n".join([*comments, f"{left} = {first}"])
    rows = [f"{left} &= {first}", *(rf"&\quad{row}" for row in more)]
    rows += [f"{{{symbol}}} &= {meaning}" for symbol, meaning in where]  # braced, or a [ would be an argument of \\
    return "\n".join([*comments, r"\begin{aligned}", " \\\\\n".join(rows), r"\end{aligned}"])
