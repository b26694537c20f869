#include "tests/precompiled/common.h"
