/* Everything that a program needs to run tasks. A policy adds <covey/policy.h>, a balancer
 * <covey/balancer.h>, and a kernel that calls cuBLAS <covey/cublas.h>. */
#ifndef COVEY_COVEY_H
#define COVEY_COVEY_H

#include <covey/acquire.h>
#include <covey/array.h>
#include <covey/context.h>
#include <covey/handle.h>
#include <covey/interrupt.h>
#include <covey/kernel.h>
#include <covey/memory.h>
#include <covey/ownership.h>
#include <covey/queue.h>
#include <covey/runtime.h>
#include <covey/stats.h>
#include <covey/status.h>
#include <covey/task.h>
#include <covey/version.h>
#include <covey/worker.h>

#endif
