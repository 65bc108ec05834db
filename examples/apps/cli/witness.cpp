// grothkit witness.

#include <grothkit/io/output_file.hpp>

#include "../common/generator.hpp"
#include "commands.hpp"

namespace cli {

void witness(const WitnessArguments& arguments) {
  require_distinct({arguments.generator.wasm, symbols_path(arguments.generator), arguments.input},
                   {arguments.witness, arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  grothkit::OutputFile file{arguments.witness, grothkit::OutputKind::witness, replace_rule};
  const std::string bytes = generate_witness(run, arguments.generator, arguments.input);
  run.timed("write witness", [&] {
    file.write(bytes);
    file.commit();
  });
  run.finish();
}

}  // namespace cli
