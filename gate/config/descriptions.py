"""Each setting's description, from the docstring under it.

pydantic can read these itself, but would do so at the start of every command.
"""

import ast
import inspect
from itertools import pairwise

from pydantic import BaseModel


def descriptions(model: type[BaseModel]) -> dict[str, str]:
    """By the key as it is written in a config."""
    (definition,) = ast.parse(inspect.getsource(model)).body
    found = {}
    for statement, after in pairwise(ast.iter_child_nodes(definition)):
        match statement, after:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[model.model_fields[name].alias or name] = " ".join(text.split())
    return found
