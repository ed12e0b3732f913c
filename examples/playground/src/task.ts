/** One task in a worker of its own. Ending the worker cancels the task at once, and frees all its memory. */

/** Does a task, inside a worker. */
export type Task<Request, Result, Progress> = (
  request: Request,
  report: (progress: Progress) => void,
) => Promise<Result>;

type Reply<Result, Progress> = { progress: Progress } | { result: Result } | { error: string };

/** In the worker. */
export function serve<Request, Result, Progress>(task: Task<Request, Result, Progress>): void {
  const reply = (message: Reply<Result, Progress>) => postMessage(message);
  addEventListener("message", ({ data }) =>
    task(data, (progress) => reply({ progress })).then(
      (result) => reply({ result }),
      (error) => reply({ error: error.message }),
    ),
  );
}

/** In the page. An abort rejects with the signal's reason. */
export function ask<Result, Progress = never>(
  worker: Worker,
  request: unknown,
  signal: AbortSignal,
  onProgress?: (progress: Progress) => void,
): Promise<Result> {
  return new Promise<Result>((resolve, reject) => {
    signal.onabort = () => reject(signal.reason);
    worker.onerror = ({ message }) => reject(new Error(message ?? "The worker could not start"));
    worker.onmessage = ({ data }: MessageEvent<Reply<Result, Progress>>) => {
      if ("progress" in data) onProgress?.(data.progress);
      else if ("result" in data) resolve(data.result);
      else reject(new Error(data.error));
    };
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}
