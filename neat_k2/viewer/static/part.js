// A part of the page that shows one answer, and keeps it up to date.

const TURN_MS = 150;

export class Part {
  #request = null;
  #drawn = null;
  #loading = null;

  /** `element` is marked busy while the user waits, and `fail` shows an error. */
  constructor(element, fail) {
    Object.assign(this, { element, fail });
  }

  /**
   * Show what `load` gives, by `draw(answer, fresh)`. A new `topic` is something else to show, and
   * is drawn fresh. A new `version` is news about the same thing: it is fetched in the background,
   * and drawn only if it differs. A later call overtakes an earlier one.
   */
  async show({ topic, version, load, draw }) {
    const request = { topic: String(topic), version: String(version) };
    if (JSON.stringify(request) === JSON.stringify(this.#request)) return;
    this.#request = request;
    const fresh = request.topic !== this.#drawn?.topic;
    this.element.setAttribute("aria-busy", fresh);
    // A slider or a held key asks faster than the server answers, so what is overtaken is skipped.
    await Promise.race([
      this.#loading,
      new Promise((resolve) => setTimeout(resolve, TURN_MS)),
    ]).catch(() => {});
    if (request !== this.#request) return;
    let answer, error;
    try {
      answer = await (this.#loading = load());
    } catch (raised) {
      error = raised;
    }
    if (request !== this.#request) return;
    this.element.setAttribute("aria-busy", false);
    if (error) {
      if (!fresh) return;
      this.#drawn = null;
      return this.fail(error);
    }
    const text = JSON.stringify(answer);
    if (!fresh && text === this.#drawn.text) return;
    this.#drawn = { topic: request.topic, text };
    draw(answer, fresh);
  }
}
