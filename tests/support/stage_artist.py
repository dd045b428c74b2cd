"""A small stage that has a little of everything, and random edits to it."""

import random

from pxr import Gf, Sdf, Usd, UsdGeom

MESH = """
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
"""
BASE = f"""#usda 1.0
class Xform "Asset" {{
    def Mesh "Part" {{{MESH}}}
    def Xform "Lid" (kind = "component") {{
        def Cube "Knob" {{}}
        def Cube "Rim" {{}}
    }}
}}
class Xform "Nest" {{
    def Xform "Inner" (instanceable = true; references = </Asset>) {{}}
    def PointInstancer "Seeds" {{
        point3f[] positions = [(0, 0, 0), (1, 0, 0)]
        int[] protoIndices = [0, 0]
        rel prototypes = </Nest/Seeds/Seed>
        def Mesh "Seed" {{{MESH}}}
    }}
}}
def Xform "Set" {{
    double3 xformOp:translate.timeSamples = {{1: (0, 2, 0), 9: (8, 2, 0)}}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Xform "Table" (kind = "component") {{
        def Mesh "Top" {{{MESH}
            def Cube "Cloth" {{}}
        }}
        def Mesh "Leg" {{{MESH}}}
        def Xform "Bowl" (instanceable = true; references = </Asset>) {{}}
    }}
    def Xform "Shelf" (variants = {{string look = "one"}}; prepend variantSets = "look") {{
        variantSet "look" = {{
            "one" {{
                def Cube "Book" {{}}
            }}
            "two" {{
                def Mesh "Book" {{{MESH}}}
                def Cube "Vase" {{}}
            }}
        }}
    }}
    def Xform "Copy" (instanceable = true; references = </Asset>) {{}}
    def Xform "Nested" (instanceable = true; references = </Nest>) {{}}
    def Xform "Heavy" (payload = </Asset>) {{}}
    def PointInstancer "Pawns" {{
        point3f[] positions = [(0, 0, 0), (3, 0, 0), (6, 0, 0)]
        int[] protoIndices = [0, 1, 2]
        rel prototypes = [</Set/Pawns/Pawn>, </Set/Shelf>, </Set/Nested/Inner/Lid>]
        def Xform "Pawn" {{
            def Mesh "Head" {{{MESH}}}
        }}
    }}
}}
def Cube "Floor" {{}}
"""
TARGETS = [
    "/Set/Pawns/Pawn",
    "/Set/Shelf/Vase",
    "/Set/Copy",
    "/Set/Copy/New0",
    "/Set/Nested/Inner/Lid",
    "/Set",
]


class Artist:
    """Makes one random edit at a time. Each method that starts with `edit_` is a kind of edit."""

    def __init__(self, seed, stage, text=BASE):
        self.dice, self.stage = random.Random(seed), stage
        self.base, self.extra = Sdf.Layer.CreateAnonymous(".usda"), Sdf.Layer.CreateAnonymous(".usda")
        self.base.ImportFromString(text)
        self.stage.GetRootLayer().subLayerPaths = [self.extra.identifier, self.base.identifier]
        self.edits = [getattr(self, name) for name in dir(self) if name.startswith("edit_")]

    def edit(self):
        layers = self.stage.GetLayerStack()
        self.stage.SetEditTarget(self.dice.choice([layer for layer in layers if layer != self.base]))
        edit = self.dice.choice(self.edits)
        edit()
        return edit.__name__

    def prim(self, kind=UsdGeom.Xformable):
        """Returns a prim of that kind, even within a class, or else one that is made for the purpose."""
        found = [kind(prim) for prim in self.stage.TraverseAll() if prim.IsA(kind)]
        return self.dice.choice(found) if found else kind.Define(self.stage, "/Spare")

    def vector(self):
        return Gf.Vec3f(*(self.dice.uniform(0.5, 3) for _ in range(3)))

    def edit_transform(self):
        prim, name = self.prim(), f"xformOp:{self.dice.choice(['translate', 'rotateXYZ', 'scale'])}:own"
        when = self.dice.choice([Usd.TimeCode.Default(), 3])
        prim.GetPrim().CreateAttribute(name, Sdf.ValueTypeNames.Float3).Set(self.vector(), when)
        if name not in (order := list(prim.GetXformOpOrderAttr().Get() or ())):
            prim.GetXformOpOrderAttr().Set([*order, name])

    def edit_reset(self):
        self.prim().SetResetXformStack(self.dice.random() < 0.4)

    def edit_visibility(self):
        hidden = [prim for prim in self.stage.TraverseAll() if prim.GetAttribute("visibility")]
        hidden = [prim for prim in hidden if prim.GetAttribute("visibility").Get() == "invisible"]
        if hidden and self.dice.random() < 0.6:
            self.dice.choice(hidden).GetAttribute("visibility").Set("inherited")
        else:
            self.prim().GetVisibilityAttr().Set("invisible")

    def edit_purpose(self):
        self.prim().GetPurposeAttr().Set(self.dice.choice(["default", "render", "render", "proxy"]))

    def edit_points(self):
        self.prim(UsdGeom.Mesh).GetPointsAttr().Set(
            [self.vector() for _ in range(self.dice.choice([2, 3, 3, 4]))]
        )

    def edit_size(self):
        self.prim(UsdGeom.Cube).GetSizeAttr().Set(self.dice.uniform(1, 3))

    def edit_kind(self):
        Usd.ModelAPI(self.prim().GetPrim()).SetKind(self.dice.choice(["component", "group"]))

    def edit_variant(self):
        if shelf := self.stage.GetPrimAtPath("/Set/Shelf"):
            shelf.GetVariantSet("look").SetVariantSelection(self.dice.choice(["one", "two"]))

    def edit_activation(self):
        off = [prim for prim in self.stage.TraverseAll() if not prim.IsActive()]
        (self.dice.choice(off) if off else self.prim().GetPrim()).SetActive(bool(off))

    def edit_instancing(self):
        paths = ["/Set/Copy", "/Set/Nested", "/Set/Table/Bowl", "/Nest/Inner"]
        if prim := self.stage.GetPrimAtPath(self.dice.choice(paths)):
            prim.SetInstanceable(not prim.IsInstanceable())

    def edit_payload(self):
        if (prim := self.stage.GetPrimAtPath("/Set/Heavy")) and prim.IsActive():
            prim.Unload() if prim.IsLoaded() else prim.Load()

    def edit_muting(self):
        is_muted = self.stage.IsLayerMuted(self.extra.identifier)
        self.stage.SetEditTarget(self.stage.GetRootLayer())
        (self.stage.UnmuteLayer if is_muted else self.stage.MuteLayer)(self.extra.identifier)

    def edit_new_prim(self):
        if (parent := self.prim().GetPrim()).IsActive() and not parent.IsInstance():
            UsdGeom.Cube.Define(self.stage, parent.GetPath().AppendChild(f"New{self.dice.randrange(2)}"))

    def edit_removal(self):
        self.stage.RemovePrim(self.prim().GetPath())

    def edit_instances(self):
        instancer, count = self.prim(UsdGeom.PointInstancer), self.dice.randrange(1, 4)
        most = len(instancer.GetPrototypesRel().GetTargets()) or 1
        instancer.GetPositionsAttr().Set([self.vector() for _ in range(count)])
        instancer.GetProtoIndicesAttr().Set([self.dice.randrange(most) for _ in range(count)])

    def edit_instance_mask(self):
        instancer = self.prim(UsdGeom.PointInstancer)
        if self.dice.random() < 0.5:
            instancer.GetInvisibleIdsAttr().Set([self.dice.randrange(5)])
        else:
            self.dice.choice([instancer.DeactivateId, instancer.ActivateId])(self.dice.randrange(3))

    def edit_prototypes(self):
        if pawns := UsdGeom.PointInstancer.Get(self.stage, "/Set/Pawns"):
            pawns.GetPrototypesRel().SetTargets(
                self.dice.sample(TARGETS[: 5 + (self.dice.random() < 0.3)], 3)
            )
