// A job is a group whose children are the props of one strewing, pouring or filling.
#pragma once

#include "core/edit.h"

namespace jostle::maya {

/// The brush's job, unless the artist names another.
inline constexpr const char* kBrushJob = "brushed";

/// Returns the group with this name, or an empty path if one could be made under it. A name that ends in "#"
/// always stands for a new group. Throws InputError for any other name.
Path findJob(Host& host, const std::string& name);

/// Returns that group, which it first makes if it must.
Path openJob(Host& host, const std::string& name, Edit& edit);

/// Puts an instance of the source in the job for each frame, which is a world matrix as Mover::frame() is.
void plant(Host& host, const Path& source, std::span<const Matrix4> frames, const Path& job, Edit& edit,
           const Progress& progress = {});

/// Makes an instance of each source for each of its motions in the world. With no job, each stays beside its
/// source.
void plantAll(Host& host, std::span<const Mover> sources, std::span<const std::vector<Matrix4>> motions,
              const Path& job, Edit& edit, const Progress& progress = {});

/// Returns the progress of one stage of the work, which spans these shares of the whole.
Progress stageOf(const Progress& whole, double from, double to);

}  // namespace jostle::maya
