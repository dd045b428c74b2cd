#include "core/tracks.h"

#include <set>
#include <utility>

#include "core/algebra.h"

namespace jostle::maya {
namespace {

/// Other still inputs follow their plugs at once. The leader must not, or the first touch of the locator
/// during playback would move the whole past. The water cannot, since the node only ever sees its samples.
bool isKeptWhenStill(TrackId id) {
  return id.kind == TrackId::kLeader || id.kind == TrackId::kWaterMesh || id.kind == TrackId::kWaterMatrix;
}

}  // namespace

Tracks Tracks::decode(std::span<const double> stored) {
  Tracks result;
  if (stored.empty()) return result;
  if (stored[0] > kVersion) throw InputError("this school was saved by a newer Jostle");
  std::size_t next = 0;
  const auto whole = [&](double least, double most) {
    if (next >= stored.size() || !(stored[next] >= least && stored[next] <= most) ||
        stored[next] != std::floor(stored[next])) {
      throw InputError("this school's sampled keys are damaged; choose Refresh Keys");
    }
    return static_cast<int>(stored[next++]);
  };
  const TrackId::Kind last_kind = whole(1, kVersion) == 1 ? TrackId::kFishTarget : TrackId::kShapeMatrix;
  while (next < stored.size()) {
    const auto kind = static_cast<TrackId::Kind>(whole(TrackId::kLeader, last_kind));
    Keys<Vec3>& keys = result.tracks_[{kind, whole(0, 2e9)}];
    const int count = whole(1, (static_cast<double>(stored.size() - next) - 1) / 4);
    for (int k = 0; k < count; ++k, next += 4) {
      keys.times.push_back(stored[next]);
      keys.values.push_back({stored[next + 1], stored[next + 2], stored[next + 3]});
    }
  }
  return result;
}

std::vector<double> Tracks::encode() const {
  const bool fits_first = tracks_.empty() || tracks_.rbegin()->first.kind <= TrackId::kFishTarget;
  std::vector<double> stored{fits_first ? 1.0 : kVersion};
  for (const auto& [id, keys] : tracks_) {
    stored.insert(stored.end(), {static_cast<double>(id.kind), static_cast<double>(id.index),
                                 static_cast<double>(keys.times.size())});
    for (std::size_t k = 0; k < keys.times.size(); ++k) {
      stored.insert(stored.end(), {keys.times[k], keys.values[k].x, keys.values[k].y, keys.values[k].z});
    }
  }
  return stored;
}

Keys<Vec3> Tracks::keysOr(TrackId id, Vec3 current) const {
  const auto found = tracks_.find(id);
  return found != tracks_.end() ? found->second : Keys<Vec3>{{0}, {current}};
}

Keys<Matrix4> Tracks::matricesOr(TrackId id, const Matrix4& current) const {
  // Each column has dropped the frames of its own holds, so it loses nothing by being read at the others'.
  std::set<double> times;
  for (int k = 0; k < TrackId::kColumns; ++k) {
    if (const auto found = tracks_.find(id.ofColumn(k)); found != tracks_.end())
      times.insert(found->second.times.begin(), found->second.times.end());
  }
  if (times.empty()) return {{0}, {current}};
  Keys<Matrix4> keys{{times.begin(), times.end()}, {}};
  for (const double time : times) keys.values.push_back(matrixAt(id, current, time));
  return keys;
}

Matrix4 Tracks::matrixAt(TrackId id, const Matrix4& current, double time) const {
  const auto part = [&](int k) {
    const auto found = tracks_.find(id.ofColumn(k));
    return found != tracks_.end() ? valueAt(found->second, time) : column(current, k);
  };
  return fromColumns(part(0), part(1), part(2), part(3));
}

Keys<Vec3> Tracks::leaderOr(Vec3 current) const {
  return keysOr({hasTake() ? TrackId::kTake : TrackId::kLeader}, current);
}

std::map<Control, Keys<double>> Tracks::controlKeys() const {
  std::map<Control, Keys<double>> found;
  for (const auto& [id, track] : tracks_) {
    if (id.kind != TrackId::kControl) continue;
    Keys<double>& keys = found[static_cast<Control>(id.index)] = {track.times, {}};
    for (const Vec3 value : track.values) keys.values.push_back(value.x);
  }
  return found;
}

bool Tracks::moves(TrackId id) const { return tracks_.contains(id) && tracks_.at(id).times.size() > 1; }

bool Tracks::followsPlug(TrackId id) const { return !tracks_.contains(id) && !isKeptWhenStill(id); }

bool Tracks::agrees(TrackId id, double time, Vec3 value) const {
  const auto found = tracks_.find(id);
  if (found == tracks_.end()) return followsPlug(id);
  const Keys<Vec3>& keys = found->second;
  const bool is_sampled = keys.times.size() == 1 || (time >= keys.times.front() && time <= keys.times.back());
  return !is_sampled || isSameSample(valueAt(keys, time), value);
}

void Tracks::sample(std::span<const TrackId> ids, double first, double last, double fps,
                    const std::function<std::vector<Vec3>(double)>& read, const Progress& progress) {
  std::vector<Keys<Vec3>> sampled(ids.size());
  const std::vector<double> frames = framesToSample(first, last);
  for (const double frame : frames) {
    if (ids.empty()) break;
    if (progress && !progress((frame - first) / static_cast<double>(frames.size()))) throw Cancelled();
    const std::vector<Vec3> values = read(frame);
    for (std::size_t k = 0; k < ids.size(); ++k) {
      sampled[k].times.push_back(frame / fps);
      sampled[k].values.push_back(values[k]);
    }
  }

  const bool has_leader = std::find(ids.begin(), ids.end(), TrackId{}) != ids.end();
  std::erase_if(tracks_,
                [&](const auto& track) { return track.first.kind != TrackId::kTake || !has_leader; });
  for (std::size_t k = 0; k < ids.size(); ++k) {
    const Keys<Vec3> keys = thinned(sampled[k]);
    if (keys.times.size() > 1) {
      tracks_[ids[k]] = keys;
      if (ids[k].kind == TrackId::kLeader) clearTake();
    } else if (isKeptWhenStill(ids[k])) {
      tracks_[ids[k]] = {{0}, {keys.values[0]}};
    }
  }
}

bool Tracks::steer(Playhead now, Vec3 position) {
  const auto leader = tracks_.find({TrackId::kLeader});
  if (leader == tracks_.end() || leader->second.times.size() > 1) return false;
  const Keys<Vec3> so_far = hasTake() ? leaderOr(position) : Keys<Vec3>{};
  std::optional<Keys<Vec3>> take = jostle::steer(so_far, leader->second.values.front(), now, position);
  if (!take) return false;
  tracks_[{TrackId::kTake}] = std::move(*take);
  return true;
}

}  // namespace jostle::maya
