"""The object sets that Jostle reads. Each is found in every namespace."""

from maya import cmds

from .common import is_prim, one_step, selected_transforms, selection

#: The plug-in looks for these three by name.
FIXED, SOURCES, WHOLE = "jostleFixed", "jostleSources", "jostleWhole"


def _called(name: str) -> list[str]:
    """Returns the sets of that name in every namespace, with the root's first."""
    found = cmds.ls(name, recursive=True) or []
    if others := set(found) - set(cmds.ls(name, recursive=True, type="objectSet") or ()):
        raise ValueError(f'"{min(others)}" is not a set, but has the name of one that Jostle uses; rename it')
    return sorted(found, key=lambda one: (one.count(":"), one))


def members(name: str) -> list[str]:
    """Returns the full path of each transform that is in the set."""
    names = [member for one in _called(name) for member in cmds.sets(one, query=True) or ()]
    return list(cmds.ls(names, transforms=True, long=True) or ()) if names else []


def chosen_members() -> list[str]:
    if any(map(is_prim, selection())):
        raise ValueError("a USD prim cannot be in a set, though its whole stage can")
    return selected_transforms()


def add(name: str, nodes: list[str]) -> None:
    # A referenced set would lose these members when its reference is unloaded.
    if own := [one for one in _called(name) if not cmds.referenceQuery(one, isNodeReferenced=True)]:
        cmds.sets(nodes, edit=True, addElement=own[0])
    else:
        cmds.sets(nodes, name=f":{name}")


def remove(name: str, nodes: list[str]) -> None:
    for one in _called(name):
        if held := [node for node in nodes if cmds.sets(node, isMember=one)]:
            cmds.sets(held, edit=True, remove=one)


def change(name: str, is_added: bool) -> None:
    """Adds the selection to the set, or takes it out of that set in every namespace."""
    nodes = chosen_members()
    with one_step("Jostle Set"):
        (add if is_added else remove)(name, nodes)
