"""Says where each text in a list stops parsing, or else how many faults it has. It runs none of them."""

import ast
import builtins
import json
import symtable
import sys
import warnings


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


def verdict(text: str) -> "dict[str, int]":
    try:
        compile(text, "text", "exec", dont_inherit=True)
        return {"faults": unknown_names(text) + idle_statements(text)}
    except SyntaxError as error:
        return {"stop": error.lineno or 1, "column": error.offset or 0}
    except (ValueError, RecursionError):
        return {"stop": 1}


warnings.simplefilter("ignore")
with open(sys.argv[1], encoding="utf-8") as listing:
    print(json.dumps([verdict(trial["text"].lstrip("\ufeff")) for trial in json.load(listing)]))
