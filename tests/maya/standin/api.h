// What the definitions of Maya's classes share. Those files are compiled without access control, and keep the
// stand-in's own state in whichever pointer Maya's header gives a class.
#pragma once

#include <maya/MArgList.h>
#include <maya/MDagPath.h>
#include <maya/MFnBase.h>
#include <maya/MObject.h>
#include <maya/MPlug.h>
#include <maya/MPoint.h>
#include <maya/MSelectionList.h>
#include <maya/MStatus.h>
#include <maya/MString.h>
#include <maya/MStringArray.h>

#include "standin/application.h"

namespace standin {

template <class State>
State& stateAt(const void* pointer) {
  return *static_cast<State*>(const_cast<void*>(pointer));
}

/// Reports success, and returns the value.
template <class Result>
Result ok(MStatus* status, Result value) {
  if (status != nullptr) *status = MS::kSuccess;
  return value;
}
inline MStatus statusOf(bool good) { return good ? MS::kSuccess : MS::kFailure; }
inline void report(MStatus* status, bool good) {
  if (status != nullptr) *status = statusOf(good);
}

inline std::string textOf(const MString& text) { return text.asChar(); }
MStringArray wrap(const Words& words);

MObject wrap(Entity* entity);
MPlug wrap(const Plug& plug);
MDagPath wrap(const Path& path);
MArgList wrap(const std::vector<Word>& words);
/// The result refers to the syntax, and does not copy it.
MSyntax wrap(Syntax& syntax);

/// Null for a null object. It refuses a node that has been freed.
Entity* entityOf(const MObject& object);
Plug& plugIn(const MPlug& plug);
/// It refuses a path that was never set.
Path& pathIn(const MDagPath& path);
std::vector<Item>& itemsIn(const MSelectionList& list);
std::vector<Word>& wordsIn(const MArgList& list);
Syntax& syntaxIn(const MSyntax& syntax);

/// It refuses anything of another kind.
template <class Kind>
Kind& as(Entity* entity) {
  auto* found = dynamic_cast<Kind*>(entity);
  if (found == nullptr) refuse(std::string("an object that is null, or is no ") + typeid(Kind).name());
  return *found;
}
template <class Kind>
Kind& as(const MObject& object) {
  return as<Kind>(entityOf(object));
}

/// What a function set works on.
struct Attached {
  std::shared_ptr<Entity> entity;
  Path path;
};
Attached& attached(const MFnBase& set);
/// Fails unless the object is of one of the kinds.
void attach(MFnBase& set, const MObject& object, std::initializer_list<MFn::Type> kinds, MStatus* status);
/// Attaches the function set to something that has just been made, and returns that.
MObject adopt(MFnBase& set, std::shared_ptr<Entity> made, MStatus* status);
template <class Kind>
Kind& as(const MFnBase& set) {
  return as<Kind>(attached(set).entity.get());
}

/// The elements of MIntArray, MPointArray and the like.
template <class Element, class Array>
std::vector<Element>& elementsOf(const Array& array) {
  return stateAt<std::vector<Element>>(array.arr);
}

}  // namespace standin

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of classes and members

/// The four members of a class that owns a `State` through its pointer `member`.
#define STANDIN_OWNS(Class, member, State)                                                        \
  Class::Class() { member = new State(); }                                                        \
  Class::Class(const Class& other) { member = new State(standin::stateAt<State>(other.member)); } \
  Class::~Class() { delete &standin::stateAt<State>(member); }                                    \
  Class& Class::operator=(const Class& other) {                                                   \
    if (this != &other) standin::stateAt<State>(member) = standin::stateAt<State>(other.member);  \
    return *this;                                                                                 \
  }

/// The members that every function set has. The first kind is its own, and it takes the others too.
#define STANDIN_FUNCTION_SET(Class, ...)                                                                    \
  MFn::Type Class::type() const { return std::array{__VA_ARGS__}[0]; }                                      \
  Class::~Class() = default;                                                                                \
  Class::Class(MObject& object, MStatus* status) { standin::attach(*this, object, {__VA_ARGS__}, status); } \
  Class::Class(const MObject& object, MStatus* status) {                                                    \
    standin::attach(*this, object, {__VA_ARGS__}, status);                                                  \
  }

#define STANDIN_DAG_FUNCTION_SET(Class, ...)                    \
  STANDIN_FUNCTION_SET(Class, __VA_ARGS__)                      \
  Class::Class() = default;                                     \
  Class::Class(const MDagPath& path, MStatus* status) {         \
    standin::attach(*this, path.node(), {__VA_ARGS__}, status); \
    standin::attached(*this).path = standin::pathIn(path);      \
  }

// NOLINTEND(bugprone-macro-parentheses)
