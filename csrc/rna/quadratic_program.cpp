// OSQP minimises xᵀPx / 2 + qᵀx for l ≤ Ax ≤ u. Here x is the free part of θ followed by a slack
// for each penalty. A penalty's row is √weight · f(θ) - slack ≤ 0, or = 0 if it has two sides, and
// the slack's square is in the objective, which keeps it from going negative without a row of its
// own. The rows after the penalties bound θ.

#include "rna/quadratic_program.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>
#include <osqp/osqp.h>

namespace pleat::rna {
namespace {

/// A matrix in compressed sparse columns, built a column at a time.
class Columns {
 public:
  void add(const Terms& column) {
    for (const auto [row, value] : column) {
      rows_.push_back(row);
      values_.push_back(value);
    }
    starts_.push_back(std::ssize(rows_));
  }

  OSQPCscMatrix view(OSQPInt height) {
    return {.m = height,
            .n = static_cast<OSQPInt>(starts_.size()) - 1,
            .p = starts_.data(),
            .i = rows_.data(),
            .x = values_.data(),
            .nzmax = starts_.back(),
            .nz = -1};
  }

 private:
  std::vector<OSQPInt> starts_{0};
  std::vector<OSQPInt> rows_;
  Vector values_;
};

struct StandardForm {
  Columns quadratic;
  Columns constraints;
  Vector linear;
  Vector lower;
  Vector upper;
  Vector primal;  ///< With `dual`, where to start
  Vector dual;

  void add_row(double low, double high, double multiplier) {
    lower.push_back(low);
    upper.push_back(high);
    dual.push_back(multiplier);
  }

  /// A variable that adds curvature · (x - centre)² / 2 to the objective.
  void add_variable(const Terms& column, double curvature, double centre, double start) {
    quadratic.add({{static_cast<int>(primal.size()), curvature}});
    constraints.add(column);
    linear.push_back(-curvature * centre);
    primal.push_back(start);
  }

  Vector solve() {
    OSQPSettings settings;
    osqp_set_default_settings(&settings);
    settings.verbose = 0;
    // Every slack has curvature 1 already, which a fixed step of about that size suits. It also
    // spares factorising again.
    settings.scaling = 0;
    settings.adaptive_rho = OSQP_ADAPTIVE_RHO_UPDATE_DISABLED;
    settings.rho_is_vec = 0;
    settings.rho = 0.5;
    settings.check_termination = 10;
    settings.check_dualgap = 0;
    settings.eps_abs = 1e-4;
    settings.eps_rel = 1e-3;
    settings.max_iter = 500;

    const OSQPInt variables = std::ssize(primal);
    const OSQPInt rows = std::ssize(dual);
    const OSQPCscMatrix p = quadratic.view(variables);
    const OSQPCscMatrix a = constraints.view(rows);
    OSQPSolver* made = nullptr;
    const OSQPInt error = osqp_setup(&made, &p, linear.data(), &a, lower.data(), upper.data(), rows,
                                     variables, &settings);
    const std::unique_ptr<OSQPSolver, decltype(&osqp_cleanup)> solver(made, osqp_cleanup);
    if (error != 0) {
      throw std::runtime_error(fmt::format("OSQP: {}", osqp_error_message(error)));
    }
    osqp_warm_start(made, primal.data(), dual.data());
    osqp_solve(made);
    // The next round corrects an iterate that is short of the tolerance.
    const OSQPInt status = made->info->status_val;
    if (status != OSQP_SOLVED && status != OSQP_SOLVED_INACCURATE &&
        status != OSQP_MAX_ITER_REACHED) {
      throw std::runtime_error(fmt::format("OSQP: {}", made->info->status));
    }
    return {made->solution->x, made->solution->x + variables};
  }
};

}  // namespace

double QuadraticProgram::value(const Vector& theta) const {
  double total = 0;
  for (const Penalty& penalty : penalties) {
    total += penalty.weight * std::pow(penalty.residual(theta), 2);
  }
  for (size_t i = 0; i < theta.size(); ++i) {
    total += ridge * std::pow(theta[i] - centre[i], 2);
  }
  return total;
}

Vector QuadraticProgram::solve(Vector theta) const {
  StandardForm form;
  std::vector<Terms> columns(theta.size());
  Vector slacks;
  for (const Penalty& penalty : penalties) {
    const double scale = std::sqrt(penalty.weight);
    double offset = penalty.function.offset;
    for (const auto [index, slope] : penalty.function.slope) {
      if (lowest[index] < highest[index]) {
        columns[index].push_back({static_cast<int>(slacks.size()), scale * slope});
      } else {
        offset += slope * lowest[index];
      }
    }
    slacks.push_back(scale * penalty.residual(theta));
    form.add_row(penalty.one_sided ? -OSQP_INFTY : -scale * offset, -scale * offset, slacks.back());
  }

  std::vector<size_t> free;
  for (size_t i = 0; i < theta.size(); ++i) {
    if (columns[i].empty()) {
      theta[i] = std::clamp(centre[i], lowest[i], highest[i]);
      continue;
    }
    // A bound's row damps its variable's steps, so it is scaled to the variable's own curvature.
    double curvature = ridge;
    for (const Term& term : columns[i]) {
      curvature += term.count * term.count;
    }
    const double scale = 0.1 * std::sqrt(curvature);
    free.push_back(i);
    columns[i].push_back({static_cast<int>(form.dual.size()), scale});
    form.add_row(scale * lowest[i], scale * highest[i], 0);
    form.add_variable(columns[i], ridge, centre[i], theta[i]);
  }
  if (free.empty()) {
    return theta;
  }
  for (int row = 0; row < std::ssize(slacks); ++row) {
    form.add_variable({{row, -1}}, 1, 0, slacks[row]);
  }

  const Vector solution = form.solve();
  for (size_t k = 0; k < free.size(); ++k) {
    theta[free[k]] = std::clamp(solution[k], lowest[free[k]], highest[free[k]]);
  }
  return theta;
}

}  // namespace pleat::rna
