// Charts, copy buttons, pictures and the labels of stacked tables.
"use strict";

(() => {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--bw-${name}`).trim();

  const UNITS = {
    count: (value) => value.toLocaleString(),
    percent: (value) => `${+value.toFixed(1)}%`,
    ms: (value) => `${Math.round(value).toLocaleString()} ms`,
    dollars: (value) => `$${+value.toFixed(4)}`,
  };

  function drawChart(canvas, { type, unit, labels, series }) {
    const bars = type === "bar";
    const ticks = { color: colour("quiet"), font: { size: 11 } };
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, {
      type,
      data: {
        labels,
        datasets: series.map(({ label, values, shade }) => ({
          label,
          data: values,
          backgroundColor: colour(`series-${shade}`),
          borderColor: colour(`series-${shade}`),
          borderWidth: bars ? 0 : 2,
          borderRadius: 2,
          maxBarThickness: 28,
          cubicInterpolationMode: "monotone",
          // A value between two gaps has no line to show it.
          pointRadius: values.map((_, at) => (values[at - 1] == null && values[at + 1] == null ? 3 : 0)),
          clip: false,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        plugins: {
          legend: { position: "bottom", labels: { color: colour("quiet"), boxWidth: 8, boxHeight: 8, usePointStyle: true } },
          tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${item.raw == null ? "–" : UNITS[unit](item.raw)}` } },
        },
        scales: {
          x: { stacked: bars, grid: { display: false }, border: { color: colour("line") }, ticks: { ...ticks, maxRotation: 0, maxTicksLimit: 7, autoSkipPadding: 12 } },
          y: {
            stacked: bars,
            min: 0,
            max: unit === "percent" ? 100 : undefined,
            grid: { color: colour("line") },
            border: { display: false },
            ticks: { ...ticks, maxTicksLimit: 5, precision: unit === "dollars" ? undefined : 0, callback: UNITS[unit] },
          },
        },
      },
    });
  }

  function drawCharts() {
    document.querySelectorAll("canvas[data-chart]").forEach((canvas) => drawChart(canvas, JSON.parse(canvas.dataset.chart)));
  }

  async function copy(button) {
    const source = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(source);
    // Over plain HTTP to another machine, browsers offer no clipboard object.
    await (navigator.clipboard?.writeText(source.textContent) ?? document.execCommand("copy"));
    const label = button.textContent;
    button.textContent = "✓";
    setTimeout(() => (button.textContent = label), 1200);
  }

  // Pictures come from other hosts, so they load only on request.
  function showPictures(button) {
    document.querySelectorAll("img[data-src]").forEach((image) => Object.assign(image, { src: image.dataset.src, hidden: false }));
    button.remove();
  }

  // On a phone a table's rows are stacked, and each cell shows its column's heading.
  function labelCells() {
    for (const table of document.querySelectorAll(".bw-table")) {
      const headings = [...table.tHead.rows].at(-1).cells;
      table.querySelectorAll("tbody td").forEach((cell) => (cell.dataset.label = headings[cell.cellIndex].textContent));
    }
  }

  document.addEventListener("DOMContentLoaded", () => {
    labelCells();
    drawCharts();
    new MutationObserver(drawCharts).observe(document.documentElement, { attributeFilter: ["class"] });
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-copy]");
    if (button) copy(button);
    if (event.target.id === "show-pictures") showPictures(event.target);
  });
})();
