// The formulas of MFnTransform and MFnIkJoint, one matrix a term. They share no code with the plug-in's.
#include "standin/application.h"

namespace standin {
namespace {

MVector tripleOf(Node* node, const std::string& name) {
  const auto& parts = plug(node, name).attribute->children;
  return {read({node, parts[0].get()}).number, read({node, parts[1].get()}).number,
          read({node, parts[2].get()}).number};
}

MMatrix shiftBy(const MVector& offset) {
  MMatrix result;
  for (unsigned k = 0; k < 3; ++k) result(3, k) = offset[k];
  return result;
}

MMatrix growBy(const MVector& factors) {
  MMatrix result;
  for (unsigned k = 0; k < 3; ++k) result(k, k) = factors[k];
  return result;
}

MMatrix offsetOf(Node* node) {
  return node->is(MFn::kTransform) ? matrixIn(read(plug(node, "offsetParentMatrix"))) : MMatrix();
}

MMatrix inheritedBy(const Path& path) {
  const bool inherits = !path.back()->is(MFn::kTransform) || number(path.back(), "inheritsTransform") != 0;
  return inherits ? worldMatrix({path.begin(), path.end() - 1}) : MMatrix();
}

}  // namespace

Value matrixValue(const MMatrix& matrix) { return {0, std::make_shared<MatrixData>(matrix)}; }

MMatrix matrixIn(const Value& value) {
  return value.data ? dynamic_cast<const MatrixData&>(*value.data).matrix : MMatrix();
}

MMatrix eulerMatrix(const MVector& radians, int order) {
  constexpr std::array<std::string_view, 6> kOrders{"xyz", "yzx", "zxy", "xzy", "yxz", "zyx"};
  MMatrix result;
  for (const char letter : kOrders.at(static_cast<std::size_t>(order))) {
    const unsigned axis = letter - 'x', next = (axis + 1) % 3, last = (axis + 2) % 3;
    MMatrix turn;
    turn(next, next) = turn(last, last) = std::cos(radians[axis]);
    turn(next, last) = std::sin(radians[axis]);
    turn(last, next) = -std::sin(radians[axis]);
    result = result * turn;
  }
  return result;
}

MMatrix localMatrix(Node* node) {
  if (!node->is(MFn::kTransform)) return {};
  const MMatrix scale = growBy(tripleOf(node, "scale")), translate = shiftBy(tripleOf(node, "translate"));
  const MMatrix rotate = eulerMatrix(tripleOf(node, "rotateAxis")) *
                         eulerMatrix(tripleOf(node, "rotate"), static_cast<int>(number(node, "rotateOrder")));
  if (node->is(MFn::kJoint)) {
    const bool compensates = number(node, "segmentScaleCompensate") != 0;
    return scale * rotate * eulerMatrix(tripleOf(node, "jointOrient")) *
           (compensates ? growBy(tripleOf(node, "inverseScale")).inverse() : MMatrix()) * translate;
  }
  const MVector amounts = tripleOf(node, "shear");
  MMatrix shear;
  shear(1, 0) = amounts.x;
  shear(2, 0) = amounts.y;
  shear(2, 1) = amounts.z;
  const MVector scale_pivot = tripleOf(node, "scalePivot"), rotate_pivot = tripleOf(node, "rotatePivot");
  return shiftBy(-scale_pivot) * scale * shear * shiftBy(scale_pivot) *
         shiftBy(tripleOf(node, "scalePivotTranslate")) * shiftBy(-rotate_pivot) * rotate *
         shiftBy(rotate_pivot) * shiftBy(tripleOf(node, "rotatePivotTranslate")) * translate;
}

MMatrix worldMatrix(const Path& path) {
  return path.empty() ? MMatrix() : localMatrix(path.back()) * offsetOf(path.back()) * inheritedBy(path);
}

MMatrix parentMatrix(const Path& path) {
  if (path.empty()) return {};
  return (maya().unknowns.exclusive_matrix_has_offset ? offsetOf(path.back()) : MMatrix()) *
         inheritedBy(path);
}

}  // namespace standin
