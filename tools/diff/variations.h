// Changes that take a generated call beyond what the model knows: only Growler can say what the
// answer should be. One that does not suit a call leaves it as it is.
#pragma once

#include "tools/diff/choices.h"
#include "tools/diff/endpoint.h"
#include "tools/diff/steps.h"

namespace growler::diff {

void UseEdgeValue(Call& call, const Step& step, Choices& choose);
void UseEdgeExpression(Call& call, const Step& step, Choices& choose);
void MakeInvalid(Call& call, const Step& step, Choices& choose);
void UseLegacyParameters(Call& call, const Step& step, Choices& choose);

Json JsonOf(const Value& value);

// Puts `value` in the place of one of the call's attribute values, if it can of the same type.
void ReplaceValue(Call& call, const Json& value, Choices& choose);

// Sets an expression of a request. Placeholders such as :n and #list come from a fixed vocabulary.
void SetExpression(Json& request, const std::string& parameter, const std::string& expression);

}  // namespace growler::diff
