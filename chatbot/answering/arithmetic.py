"""Works out a plain sum, such as "12 times 8" or "15% of 80"."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal

from chatbot.text.numbers import with_digits

_NUMBER = r"\d+(?:\.\d+)?"
_REWRITES = (
    (r"(?<=\d),(?=\d{3})|[£$€]", ""),
    (rf"(?:subtract|take) ({_NUMBER}) (?:away )?from ({_NUMBER})", r"\2 - \1"),
    (rf"(?:add|sum of) ({_NUMBER}) (?:and|to) ", r"\1 + "),
    (rf"multiply ({_NUMBER}) (?:by|and) ", r"\1 * "),
    (rf"(?:divide|split) ({_NUMBER}) (?:by|between|among) ", r"\1 / "),
    (r" ?(?:%|per ?cent)", "%"),
    (rf"({_NUMBER})% off ({_NUMBER})", r"\2 - \1%"),
    (rf"({_NUMBER})% (?:tip )?(?:of|on) ", r"\1 / 100 * "),
    (r"\bplus\b", "+"),
    (r"\b(?:minus|less|take away)\b|−", "-"),
    (rf"({_NUMBER}) ?([+-]) ?({_NUMBER})%", r"\1 \2 \1 * \3 / 100"),
    (r"\b(?:times|multiplied by)\b|(?<![a-z])[x×](?![a-z])", "*"),
    (r"\b(?:divided by|over|split between)\b|÷", "/"),
    (rf"half of ({_NUMBER})", r"\1 / 2"),
    (rf"(?:double|twice) ({_NUMBER})", r"\1 * 2"),
    (rf"({_NUMBER}) squared", r"(\1 * \1)"),
)
_EXPRESSION = re.compile(r"[-(]*\d[\d.+\-*/() ]{0,200}(?<=[\d)])")
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def _evaluate(node: ast.expr, source: str) -> Decimal:
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_evaluate(node.left, source), _evaluate(node.right, source))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_evaluate(node.operand, source)
    return Decimal(source[node.col_offset : node.end_col_offset])


def calculate(question: str) -> tuple[str, str] | None:
    """The result and the sum as it was understood; None unless the question holds exactly one sum."""
    text = with_digits(question.lower())
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if len(found := _EXPRESSION.findall(text)) != 1:
        return None
    try:
        tree = ast.parse(found[0], mode="eval").body
        if not isinstance(tree, ast.BinOp):
            return None
        value = round(_evaluate(tree, found[0]), 6).normalize()
    except (SyntaxError, KeyError, ArithmeticError):
        return None
    currencies = set(re.findall("[£$€]", question))
    if len(currencies) > 1:
        return None
    result = f"{currencies.pop()}{value:.{2 if value % 1 else 0}f}" if currencies else f"{value:f}"
    return result, ast.unparse(tree).replace("*", "×").replace("/", "÷")
