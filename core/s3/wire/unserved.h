#pragma once

#include "core/s3/wire/request.h"

namespace growler::s3 {

// NotImplemented, with the feature's name, if a parameter or a header asks for one that Growler
// lacks. To ignore it would pass for success.
Status RefuseUnservedParts(const Request& request);

}  // namespace growler::s3
