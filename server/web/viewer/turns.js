// Two ways to keep overlapping requests in order.

/** Lets only the newest of overlapping requests take effect. */
export class Latest {
  turn = 0;

  cancel() {
    this.turn++;
  }

  /**
   * @template T
   * @param {Promise<T> | T} request
   * @returns {Promise<T>} Never settles if a newer one has been made.
   */
  of(request) {
    const turn = ++this.turn;
    return new Promise((resolve, reject) => {
      Promise.resolve(request).then(
        (value) => turn === this.turn && resolve(value),
        (error) => turn === this.turn && reject(error),
      );
    });
  }
}

/**
 * Calls that come while the work runs share one further run.
 * @param {() => Promise<void>} work
 * @returns {() => Promise<void>} It settles with a run that began after the call.
 */
export function oneAtATime(work) {
  let running = Promise.resolve();
  /** @type {Promise<void> | null} */
  let waiting = null;
  const start = () => {
    waiting = null;
    const run = work();
    running = run.catch(() => {});
    return run;
  };
  return () => (waiting ??= running.then(start));
}
