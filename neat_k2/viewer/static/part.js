// A part of the page that shows one answer, and keeps it up to date.

export class Part {
  #request = null;
  #drawn = null;

  /** `element` is marked busy while the user waits, and `fail` shows an error. */
  constructor(element, fail) {
    Object.assign(this, { element, fail });
  }

  /**
   * Show what `load` gives, by `draw(answer, fresh)`. A new `subject` is something else to show, and
   * is drawn fresh. A new `version` is news about the same thing: it is fetched in the background,
   * and drawn only if it differs. A later call overtakes an earlier one.
   */
  async show({ subject, version, load, draw }) {
    const request = { subject: String(subject), version: String(version) };
    if (JSON.stringify(request) === JSON.stringify(this.#request)) return;
    this.#request = request;
    const fresh = request.subject !== this.#drawn?.subject;
    this.element.setAttribute("aria-busy", fresh);
    let answer, error;
    try {
      answer = await load();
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
    this.#drawn = { subject: request.subject, text };
    draw(answer, fresh);
  }
}
