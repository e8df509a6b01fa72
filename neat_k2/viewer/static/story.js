// A genome's whole main line as a chart: its milestones, with the steps between them folded.

import { counted, signed } from "explorer/format.js";

export function chartOfStory(pedigree, key, { steps, length }) {
  const before = (index) => steps[index - 1]?.key;
  const link = ({ key: child, folded, gain, summary }, index) => ({
    parent: before(index),
    child,
    share: pedigree.get(child).shares[0],
    folded,
    remark: [
      ["gain", gain !== null && `New best on this line, ${signed(gain)}`],
      ["change", summary],
      ["fold", folded && `after ${counted(folded, "folded step")}`],
    ].filter(([, line]) => line),
  });
  return {
    focus: pedigree.get(key),
    genomes: new Map(steps.map((step) => [step.key, pedigree.get(step.key)])),
    line: new Map(steps.map((step, index) => [step.key, before(index)])),
    links: steps.map(link).slice(1),
    hidden: new Map(),
    annotated: true,
    tally: [{ noun: "main-line ancestor", shown: steps.length - 1, total: length - 1 }],
  };
}
