"""An experiment for a path whose rows look aliased: run the code again, with its lists keeping copies.

If the rows then differ, aliasing is proved, and the path can be read for further mistakes. No grade depends on it.
"""

import ast

_SNAPSHOT = "(lambda kept: kept.copy() if isinstance(kept, (list, __import__('numpy').ndarray)) else kept)"


class _KeepCopies(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("append", "insert"):
            node.args = [_copied(argument) for argument in node.args]
        return self.generic_visit(node)

    def visit_List(self, node: ast.List | ast.Tuple) -> ast.AST:
        if isinstance(node.ctx, ast.Load):
            node.elts = [_copied(element) for element in node.elts]
        return self.generic_visit(node)

    def visit_Tuple(self, node: ast.Tuple) -> ast.AST:
        return self.visit_List(node) if len(node.elts) == 1 else self.generic_visit(node)

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        node.value = node.value and _copied(node.value)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        # Both `path[k] = theta` and `theta = path[-1]` share an array with the list.
        if isinstance(node.targets[0], ast.Subscript) or isinstance(node.value, ast.Subscript):
            node.value = _copied(node.value)
        return self.generic_visit(node)


def _copied(node: ast.expr) -> ast.expr:
    may_share = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
    return ast.Call(ast.Name(_SNAPSHOT), [node], []) if may_share else node


def keeping_copies(code: str) -> str:
    try:
        return ast.unparse(_KeepCopies().visit(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code
