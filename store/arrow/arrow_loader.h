#pragma once

#include <csignal>

#include "growler/result.h"
#include "store/arrow/module.h"

namespace growler {

// Loads the module from $GROWLER_ARROW_MODULE, or else from beside the running program or from
// ../lib/growler. It stays loaded; after a failure, the next call tries again. It calls
// PrepareForArrow.
Result<const GrowlerArrow*> LoadArrow();
// The first call sets $AWS_EC2_METADATA_DISABLED, so make it before other threads read the
// environment.
void PrepareForArrow();

// The threads that Arrow starts meanwhile inherit this, and so never take the program's signals.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace growler
