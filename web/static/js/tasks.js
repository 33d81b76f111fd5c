// Keeping order among tasks that wait for the server.

/** Wraps `task(isLatest, ...)` so that it can tell when a later call has overtaken it. */
export function latestWins(task) {
  let calls = 0;
  return (...values) => {
    const call = ++calls;
    return task(() => call === calls, ...values);
  };
}

/** Wraps `task` so that one run ends, and `pause` milliseconds pass, before the next. Calls in between make one run. */
export function paced(pause, task) {
  let [running, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await Promise.all([task(), sleep(pause)]);
      }
    } finally {
      running = false;
    }
  };
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Returns a function that runs the tasks it is given one after another, whether or not they fail. */
export function queue() {
  let last = Promise.resolve();
  return async (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return await result;
  };
}
