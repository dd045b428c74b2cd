// Maya's scene, with the prims of its USD stages, as placing sees it.
#pragma once

#include <maya/MStringArray.h>

#include "core/usd_link.h"

namespace jostle::maya {

class MayaHost : public Host {
 public:
  MayaHost();

  [[nodiscard]] Vec3 up() const override;
  std::vector<Shape> shapes() override;
  std::shared_ptr<Object> open(const Path& path) override;
  bool follows(const Path& shape, const Path& ancestor) override;
  Path assetOf(const Path& shape) override;
  bool isEditable(const Path& path) override;
  std::size_t countShapes(const Path& transform) override;
  std::vector<Path> members(const std::string& set) override;
  std::unique_ptr<Undoable> autoKey(std::span<const std::string> plugs) override;
  Copies copy(const Path& source, std::size_t count, Copying how) override;
  std::unique_ptr<Undoable> remove(std::span<const Path> paths) override;
  std::unique_ptr<Undoable> select(std::span<const Path> paths) override;
  [[nodiscard]] LengthUnit lengthUnit() const override;
  void warn(const std::string& message) override;
  void inform(const std::string& message) override;

  // maya_dressing.cpp has these.
  Path find(const std::string& name) override;
  bool isGroup(const Path& path) override;
  bool isVisible(const Path& path) override;
  bool isShared(const Path& path) override;
  bool canRemove(const Path& path) override;
  std::vector<Shape> shapesOf(const Path& transform) override;
  double weightOf(const Path& source) override;
  std::vector<double> paintOf(const Path& shape, const std::string& colour_set) override;
  Copies addGroup(const std::string& name, const Path& parent, bool is_visible) override;
  Copies instanceInto(const Path& source, std::size_t count, const Path& group) override;
  Copies addInstancer(const Path& group, std::span<const Path> prototypes,
                      const InstancerPoints& points) override;
  std::vector<Instancer> instancersIn(const Path& transform) override;
  std::map<Path, std::string> meantTexts() override;
  std::unique_ptr<Undoable> setMeantText(const Path& node, const std::string& text) override;

  Selected selected();
  /// A command's objects: names, patterns or UFE paths. With none, the selection.
  std::vector<Path> named(const MStringArray& names);
  /// What the view under the artist's hand shows, if Isolate Select is on there.
  std::optional<std::vector<Path>> isolated();
  MeshCache& meshes() { return meshes_; }

 private:
  void addPrim(const Path& prim, std::vector<Path>& paths);

  MeshCache meshes_;
  UsdLink usd_;
};

}  // namespace jostle::maya
