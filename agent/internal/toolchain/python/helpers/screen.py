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


def idle_lines(text: str) -> "list[int]":
    """Finds what parses but does nothing, as "retrun: x" and "retrun, x" do."""
    idle: "list[ast.stmt]" = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(node.value, (ast.Name, ast.Tuple, ast.Compare, ast.Attribute)):
            idle.append(node)
        elif isinstance(node, ast.AnnAssign) and not node.value and isinstance(node.annotation, ast.Call):
            idle.append(node)
        elif isinstance(node, ast.FunctionDef):
            read = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
            bare = (n for n in ast.walk(node) if isinstance(n, ast.AnnAssign) and not n.value)
            idle.extend(n for n in bare if isinstance(n.target, ast.Name) and n.target.id not in read)
    return [node.lineno for node in idle]


def verdict(text: str) -> "dict[str, object]":
    try:
        compile(text, "text", "exec", dont_inherit=True)
        idle = idle_lines(text)
        return {"faults": unknown_names(text) + len(idle), "idle": idle}
    except SyntaxError as error:
        return {"stop": error.lineno or 1, "column": error.offset or 0}
    except (ValueError, RecursionError):
        return {"stop": 1}


warnings.simplefilter("ignore")
with open(sys.argv[1], encoding="utf-8") as listing:
    print(json.dumps([verdict(trial["text"].lstrip("\ufeff")) for trial in json.load(listing)]))
