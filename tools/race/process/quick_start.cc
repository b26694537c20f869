#include "tools/race/process/quick_start.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string_view>

#include <unistd.h>

#include "tools/race/process/descriptor.h"

namespace growler::race {
namespace {

// Python's last garbage collections take most of the time that a copy runs for. They show only if
// some garbage has a finalizer, or is a file that has yet to be flushed.
constexpr std::string_view kPythonHook = R"(import atexit, gc, os, sys


def has_finalizers():
    for number in os.listdir("/proc/self/fd"):
        if int(number) > 2 and os.path.isfile("/proc/self/fd/" + number):
            return True
    known = sys.stdlib_module_names | {"botocore", "urllib3"}
    classes, seen, finalized = [object], set(), []
    while classes:
        each = classes.pop()
        if id(each) not in seen:
            seen.add(id(each))
            classes += type.__subclasses__(each)
            if hasattr(each, "__del__") and str(each.__module__).partition(".")[0] not in known:
                finalized.append(each)
    users = gc.get_referrers(*finalized) if finalized else []
    return any(type(user) in finalized for user in users)


if sys.version_info >= (3, 10):
    atexit.register(lambda: has_finalizers() or gc.freeze())

folder = os.path.dirname(__file__)
sys.path[:] = [path for path in sys.path if path != folder]
paths = [path for path in os.environ.pop("PYTHONPATH", "").split(":") if path != folder]
if paths:
    os.environ["PYTHONPATH"] = ":".join(paths)
this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError as error:
    sys.modules[__name__] = this
    if getattr(error, "name", __name__) != __name__:
        raise
)";

std::string Inherited(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

bool IsOneCommand(std::string_view command) {
  char quote = '\0';
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    const bool expands = quote != '\'';
    if (expands && (letter == '`' || command.substr(i).starts_with("$("))) return false;
    if (expands && letter == '\\') {
      ++i;
    } else if (quote != '\0') {
      if (letter == quote) quote = '\0';
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (std::string_view(";&|()<>#\n").find(letter) != std::string_view::npos) {
      return false;
    }
  }
  return true;
}

bool IsProgram(const std::string& word, const std::filesystem::path& directory) {
  const auto runs = [&directory](const std::filesystem::path& path) {
    std::error_code absent;
    return std::filesystem::is_regular_file(directory / path, absent) &&
           access((directory / path).c_str(), X_OK) == 0;
  };
  if (word.find('/') != std::string::npos) return runs(word);
  std::istringstream folders(Inherited("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (runs(std::filesystem::path(folder) / word)) return true;
  }
  return false;
}

}  // namespace

std::string WithoutShell(const std::string& command, const std::filesystem::path& directory) {
  const std::string line = command.substr(0, command.find_last_not_of(" \n") + 1);
  if (!IsOneCommand(line)) return command;
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+.,:/=@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  // Assignments may come first.
  for (std::size_t begin = line.find_first_not_of(' '); begin != std::string::npos;) {
    const std::size_t end = line.find(' ', begin);
    const std::string word = line.substr(begin, end - begin);
    if (!std::ranges::all_of(word, is_plain)) break;
    if (word.find('=') == std::string::npos)
      return IsProgram(word, directory) ? std::string(line).insert(begin, "exec ") : command;
    begin = line.find_first_not_of(' ', end);
  }
  return command;
}

Status WritePythonHook(const std::filesystem::path& folder) {
  std::filesystem::create_directory(folder);
  std::ofstream file(folder / "sitecustomize.py");
  file << kPythonHook << std::flush;
  return file ? Status() : SystemFailure("write to a temporary directory (see TMPDIR)");
}

// LeakSanitizer fails in a process that has a tracer.
std::map<std::string, std::string> TracingVariables(const std::filesystem::path& python_hook) {
  const auto before = [](const std::string& own, const char* name) {
    const std::string rest = Inherited(name);
    return std::pair(std::string(name), rest.empty() ? own : own + ':' + rest);
  };
  return {before(python_hook, "PYTHONPATH"), before("detect_leaks=0", "LSAN_OPTIONS")};
}

}  // namespace growler::race
