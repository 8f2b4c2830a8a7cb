"""Scores each text in a list by its faults, lower being better. It runs none of them."""

import ast
import builtins
import json
import symtable
import sys
import warnings

UNPARSED = 1_000_000


def unknown_names(text: str) -> int:
    top = symtable.symtable(text, "text", "exec")
    known = {s.get_name() for s in top.get_symbols() if s.is_local()} | set(dir(builtins))
    tables, count = [top], 0
    for table in tables:
        tables.extend(table.get_children())
        used = (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
        count += sum(name not in known and not name.startswith("__") for name in used)
    return count


def idle_statements(text: str) -> int:
    """Counts what parses but does nothing, as "retrun: x" and "retrun, x" do."""
    count = 0
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr):
            count += isinstance(node.value, (ast.Name, ast.Tuple, ast.Compare, ast.Attribute))
        elif isinstance(node, ast.FunctionDef):
            read = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
            bare = (n.target for n in ast.walk(node) if isinstance(n, ast.AnnAssign) and not n.value)
            count += sum(isinstance(target, ast.Name) and target.id not in read for target in bare)
    return count


def score(text: str) -> int:
    try:
        compile(text, "text", "exec", dont_inherit=True)
        return unknown_names(text) + idle_statements(text)
    except SyntaxError as error:
        # The parser stops at the first fault, so getting further is all that shows progress.
        return UNPARSED - (error.lineno or 0)
    except (ValueError, RecursionError):
        return UNPARSED


warnings.simplefilter("ignore")
with open(sys.argv[1], encoding="utf-8") as listing:
    print(json.dumps([score(text.lstrip("\ufeff")) for text in json.load(listing)]))
