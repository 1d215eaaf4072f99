// The manual quotes these lines on a program's files, its failures and its factorizations.

#include <sumac/base/shutdown.h>
#include <sumac/io/files.h>
#include <sumac/io/output.h>
#include <sumac/multigrid/direct_solver.h>

namespace snippets {

void write_results(const sumac::FunctionSpace<2>& space, const sumac::Vector<double>& u,
                   const std::string& table) {
  sumac::StagedFiles files;
  files.add_input("case.txt", "the settings");
  files.add_output("heat.vtu", "the picture");
  files.add_output("heat.csv", "the table");
  const std::string settings = sumac::read_text("case.txt");

  sumac::write_vtu(files.stage("heat.vtu"), space.mesh(), {{"u", space, u}});
  sumac::write_text(files.stage("heat.csv"), table);
  files.publish();
}

void word_failures() {
  sumac::FailureReport report;
  report.out_of_memory_line = "Out of memory. Take a coarser mesh.";
  report.out_of_memory_status = 4;
  report.before_exit = sumac::remove_unfinished_file;
  sumac::set_failure_report(report);
}

void factorize_if_it_fits(const sumac::Operator<double>& A) {
  const sumac::DirectSolver direct(A, {}, [](const sumac::FactorizationCost& cost) {
    if (cost.bytes > 8e9) throw sumac::SolverError("The factors would not fit.");
  });
}

}  // namespace snippets
