/** The entry point of a thread in the pool. A new kind of job needs one line in this table. */
import { moduleFitness } from "./evolve/optimize.ts";
import { tradingFitness } from "./evolve/trading-fitness.ts";
import { configure } from "./runtime/settings.ts";
import { sweepJob } from "./sweep/job.ts";
import { shuffledSearch } from "./validate/search-checks.ts";
import { foldTraining } from "./validate/walk-forward.ts";
import { serveJobs } from "./workers/pool.ts";

serveJobs({ foldTraining, moduleFitness, shuffledSearch, sweepJob, tradingFitness }, configure);
