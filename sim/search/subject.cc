#include "sim/search/subject.h"

#include "core/base/check.h"

namespace growler::sim {

Failure Subject::Diverged(const std::string& where) const {
  return Fail(ErrorCode::kInvalidArgument,
              "The scenario did different things after the same choices. {} Its actors must take "
              "time and randomness from env() alone, and it must keep nothing from one run to the "
              "next.",
              where);
}

Ingredients Subject::IngredientsOf(const RunResult& run) const {
  Ingredients ingredients;
  for (const Step& step : run.log.steps) {
    for (const Anomaly anomaly : step.anomalies)
      ingredients.parts.emplace(NameOf(FaultOf(anomaly)));
  }
  return ingredients;
}

bool Subject::IsSameViolation(const RunResult& found, const RunResult& other) const {
  return found.violation.value().check == other.violation.value().check;
}

}  // namespace growler::sim
