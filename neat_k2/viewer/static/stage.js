// The large area of the page, which shows one view at a time.
//
// A view has an `element`, and `request()`, which gives the topic, version, load and draw of a
// Part. `mark()` shows the selected genome and generation. It may have `zoom`, `fit` and `reveal`.

import { ChartView } from "explorer/chart_view.js";
import { byId, caption, put } from "explorer/dom.js";
import { MapView } from "explorer/map.js";
import { Part } from "explorer/part.js";
import { StoryView } from "explorer/story.js";
import { StripView } from "explorer/strip.js";
import { TreeView } from "explorer/tree.js";

/** The views of the run as a whole; the others are about one genome. */
export const RUN_VIEWS = ["map", "charts"];

export class Stage {
  #part = new Part(byId("stage"), (error) => this.#present(null, error.message));
  #drawn = null;

  constructor(explorer) {
    this.explorer = explorer;
    const tree = new TreeView(explorer);
    this.views = {
      ancestors: tree,
      both: tree,
      descendants: tree,
      story: new StoryView(explorer),
      strip: new StripView(explorer),
      map: new MapView(explorer),
      charts: new ChartView(explorer),
    };
  }

  /** The view that the route asks for. */
  get view() {
    return this.views[this.explorer.route.view];
  }

  /** Whether a view can be shown about a genome, as some cannot in a report. */
  offers = (view, key) =>
    !["story", "strip"].includes(view) || this.explorer.source.offers(view, key);

  reveal = (key) => this.#drawn?.reveal?.(key);

  takeKeys() {
    const element = this.#drawn?.element;
    (element?.querySelector("[tabindex='0']") ?? element)?.focus({ preventScroll: true });
  }

  async show() {
    const { explorer, view } = this;
    const { route } = explorer;
    for (const button of document.querySelectorAll("[data-view]")) {
      button.ariaPressed = button.dataset.view === route.view;
    }
    for (const tools of document.querySelectorAll("[data-views]")) {
      tools.hidden = !tools.dataset.views.split(" ").includes(route.view);
    }
    byId("depth").value = byId("depth-value").value = route.depth;
    const { topic, draw, ...rest } = view.request();
    const shown = this.#part.show({
      ...rest,
      topic: [explorer.source.id, route.view, topic],
      draw: (answer, fresh) => {
        const hadKeys = byId("stage").contains(document.activeElement);
        this.#present(view);
        draw(answer, fresh);
        view.mark();
        if (hadKeys) this.takeKeys();
      },
    });
    if (byId("stage").ariaBusy === "false" && this.#drawn === view) view.mark();
    await shown;
  }

  #present(view, message = "") {
    this.#drawn = view;
    for (const { element } of Object.values(this.views)) {
      element.toggleAttribute("hidden", element !== view?.element);
    }
    put(byId("stage-note"), message).hidden = !message;
    if (!view) caption([], []);
  }
}
