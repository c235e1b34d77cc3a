// Follows a running comparison, and draws a report's chart of quality against cost.
"use strict";

(() => {
  const POLL_MS = 1000;
  const LINE_HEIGHT = 14;
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--bw-${name}`).trim();
  const percent = (share) => `${Math.round(100 * share)}%`;
  const dollars = (value) => `$${+value.toFixed(5)}`;

  async function follow() {
    try {
      const reply = await fetch(location.href);
      const progress = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("progress");
      if (progress) document.getElementById("progress").replaceChildren(...progress.childNodes);
      else if (reply.status < 500) return location.reload();
    } catch {
      // The server may be restarting.
    }
    setTimeout(follow, POLL_MS);
  }

  // Draws each point's interval and name. A name moves down until it is clear of the others.
  function annotate(chart, points) {
    const { ctx, chartArea, scales } = chart;
    const taken = [];
    ctx.save();
    ctx.font = `600 12px ${getComputedStyle(chart.canvas).fontFamily}`;
    ctx.textBaseline = "middle";
    ctx.lineWidth = 2;
    chart.getDatasetMeta(0).data.forEach(({ x, y, options }, at) => {
      const [low, high] = points[at].range.map((share) => scales.y.getPixelForValue(share));
      ctx.strokeStyle = options.backgroundColor;
      ctx.stroke(new Path2D(`M${x - 4} ${low}h8m-4 0V${high}m-4 0h8`));
      const width = ctx.measureText(points[at].name).width;
      const box = { left: x + 9 + width > chartArea.right ? x - 9 - width : x + 9, width, y };
      const overlaps = (other) => Math.abs(other.y - box.y) < LINE_HEIGHT && other.left < box.left + width && box.left < other.left + other.width;
      while (taken.some(overlaps)) box.y += 2;
      taken.push(box);
      ctx.fillStyle = colour("strong");
      ctx.fillText(points[at].name, box.left, box.y);
    });
    ctx.restore();
  }

  function drawChart(canvas) {
    const { points, titles } = JSON.parse(canvas.dataset.quality);
    const axis = (text, callback) => ({
      min: 0,
      title: { display: true, text, color: colour("quiet") },
      grid: { color: colour("line") },
      border: { display: false },
      ticks: { color: colour("quiet"), font: { size: 11 }, maxTicksLimit: 6, maxRotation: 0, callback },
    });
    const describe = ({ name, cost, quality, range }) => `${name}: ${percent(quality)} (${range.map(percent).join("–")}), ${dollars(cost)}`;
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, {
      type: "scatter",
      data: {
        datasets: [{
          data: points.map(({ cost, quality }) => ({ x: cost, y: quality })),
          backgroundColor: points.map((_, at) => colour(`series-${(at % 4) + 1}`)),
          borderWidth: 0,
          pointRadius: 5,
          pointHoverRadius: 7,
          clip: false,
        }],
      },
      plugins: [{ id: "annotate", afterDatasetsDraw: (chart) => annotate(chart, points) }],
      options: {
        animation: false,
        maintainAspectRatio: false,
        plugins: { legend: { display: false }, tooltip: { callbacks: { label: (item) => describe(points[item.dataIndex]) } } },
        scales: {
          x: { ...axis(titles.x, dollars), suggestedMax: 1.2 * Math.max(...points.map(({ cost }) => cost), 0.001) },
          y: { ...axis(titles.y, percent), max: 1 },
        },
      },
    });
  }

  document.addEventListener("DOMContentLoaded", () => {
    if (document.getElementById("progress")) setTimeout(follow, POLL_MS);
    const canvas = document.querySelector("canvas[data-quality]");
    if (!canvas) return;
    drawChart(canvas);
    new MutationObserver(() => drawChart(canvas)).observe(document.documentElement, { attributeFilter: ["class"] });
  });
})();
