// A row of inputs that has a shape, as an image.

import { html } from "explorer/dom.js";
import { extent } from "explorer/scale.js";

/** Grey from the least value to the greatest. The channels of a pixel are averaged. */
export function drawPixels(values, [height, width], label) {
  const channels = values.length / (height * width);
  const mean = (_, pixel) =>
    values.slice(pixel * channels, (pixel + 1) * channels).reduce((a, b) => a + b) / channels;
  const greys = Array.from({ length: height * width }, mean);
  const [low, high] = extent(greys) ?? [0, 1];
  const image = new ImageData(width, height);
  greys.forEach((value, pixel) => {
    const grey = (255 * (value - low)) / (high - low || 1);
    image.data.set([grey, grey, grey, 255], 4 * pixel);
  });
  const canvas = html("canvas", {
    class: "pixels",
    width,
    height,
    role: "img",
    "aria-label": label,
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
