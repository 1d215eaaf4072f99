#pragma once

// All of sumac but sumac/dealii.h, which belongs in a file without kernels.

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/base/runtime.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/fields/output.h"
#include "sumac/matrix_free/data_host.h"
#include "sumac/matrix_free/matrix_free.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/multigrid/nonlinear_problem.h"
#include "sumac/operators/elasticity.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/operators/jacobian.h"
#include "sumac/operators/operator.h"
#include "sumac/operators/residual.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/chebyshev.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/richardson.h"
