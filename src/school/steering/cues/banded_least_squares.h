// One Gauss-Newton step for a chain of points, each of whose residuals depends on three neighbours at most.
// The normal equations are then banded, and an LDL' factorisation solves them in linear time.
#pragma once

#include <array>
#include <vector>

#include "jostle/math.h"

namespace jostle::school {

class BandedLeastSquares {
 public:
  /// The derivatives of a residual by three points in a row.
  using Gradient = std::array<Vec3, 3>;

  /// Drops all residuals. Of the chain's `points`, the first `fixed` do not move.
  void reset(std::size_t points, std::size_t fixed) {
    fixed_ = fixed;
    cost_ = 0;
    rows_.assign(3 * (points + 2), {});
    downhill_.assign(rows_.size(), 0);
    end_ = 3 * points;
  }

  /// Adds the square of `weight` times `residual` to the cost. It depends on the points from `first` on.
  void add(std::size_t first, const Gradient& gradient, double residual, double weight) {
    std::array<double, 2 * kWidth> slope{};  // the zeros after it let every row be added whole
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      slope[3 * k] = weight * gradient[k].x;
      slope[3 * k + 1] = weight * gradient[k].y;
      slope[3 * k + 2] = weight * gradient[k].z;
    }
    cost_ += weight * residual * weight * residual;
    for (std::size_t i = 0; i < kWidth; ++i) {
      if (slope[i] == 0) continue;
      downhill_[3 * first + i] -= slope[i] * weight * residual;
      for (std::size_t j = 0; j < kWidth; ++j) rows_[3 * first + i][j] += slope[i] * slope[i + j];
    }
  }

  [[nodiscard]] double cost() const { return cost_; }

  /// Returns the move of each point that brings the linearised cost to its least. It uses up the residuals,
  /// which must leave no point free to move at no cost.
  std::vector<Vec3> solve() {
    for (std::size_t i = 3 * fixed_; i < end_; ++i) {
      for (std::size_t j = 1; j < kWidth && i + j < end_; ++j) {
        const double factor = rows_[i][j] / rows_[i][0];
        for (std::size_t k = j; k < kWidth; ++k) rows_[i + j][k - j] -= factor * rows_[i][k];
        downhill_[i + j] -= factor * downhill_[i];
      }
    }
    std::vector<Vec3> moves(end_ / 3);
    for (std::size_t i = end_; i-- > 3 * fixed_;) {
      for (std::size_t j = 1; j < kWidth && i + j < end_; ++j) downhill_[i] -= rows_[i][j] * downhill_[i + j];
      at(moves[i / 3], static_cast<int>(i % 3)) = downhill_[i] /= rows_[i][0];
    }
    return moves;
  }

 private:
  static constexpr std::size_t kWidth = 9;

  std::vector<std::array<double, kWidth>> rows_;  // each row of the matrix, from its diagonal on
  std::vector<double> downhill_;                  // the right-hand side
  std::size_t fixed_ = 0;
  std::size_t end_ = 0;
  double cost_ = 0;
};

}  // namespace jostle::school
