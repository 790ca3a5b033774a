// SPDX-License-Identifier: MIT
#include "report/html/assets.h"

#include "base/macros.h"

const char *const track_styles[DRAWN_LIMIT] = {
	"t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "t8", "t9", "t10", "t11",
};

/* Each stands out from its neighbours, on a light and on a dark ground. */
static const char *const track_colours[DRAWN_LIMIT] = {
	"#3f76d6", "#f0a02c", "#2fa58d", "#dd5a58", "#9770dd", "#a9c23f",
	"#ec8fc0", "#5fc2e8", "#a5714b", "#2d7d3f", "#b8389a", "#e6d055",
};

/* Its variables are in capitals, or they would read as command-line options. */
static const char *const style[] = {
	":root{color-scheme:light dark;--GROUND:#fff;--INK:#1d232b;--DIM:#5a6572;--RULE:#e2e6eb;",
	"--SHADE:#f3f5f8;--GREY:#a9b2bd;--PALE:#d8dde3;--WARN:#b35c00}",
	"@media(prefers-color-scheme:dark){:root{--GROUND:#14181e;--INK:#e3e8ee;--DIM:#9aa6b4;",
	"--RULE:#2b323c;--SHADE:#1e242c;--GREY:#687382;--PALE:#3b444f;--WARN:#f5b556}}",
	"body{max-width:1600px;margin:0 auto;padding:20px 24px 40px;background:var(--GROUND);",
	"color:var(--INK);font:14px/1.45 system-ui,sans-serif;print-color-adjust:exact}",
	"h1{margin:0 0 6px;font-size:21px;overflow-wrap:anywhere}",
	"h2{margin:22px 0 4px;font-size:15px}",
	"h1 small,h2 small{color:var(--DIM);font-size:inherit;font-weight:400}",
	"dl{display:flex;flex-wrap:wrap;gap:2px 22px;margin:0;overflow-wrap:anywhere}",
	"dt,dd{display:inline;margin:0}",
	"dt,figcaption{color:var(--DIM)}",

	"figure{margin:0}",
	"figcaption,.legend{font-size:12.5px}",
	"figure .legend,figcaption{margin-left:52px}",
	".chart{display:block;overflow:visible;width:calc(100% - 76px);height:110px;",
	"margin:14px 24px 28px 52px}",
	"#rows .chart{height:240px}",
	"#phases .chart{height:140px}",
	".chart svg{overflow:visible}",
	".chart text{fill:var(--DIM);font-size:11.5px;text-anchor:middle}",
	".chart .y{text-anchor:end;dominant-baseline:central}",
	".grid{stroke:var(--RULE);shape-rendering:crispEdges}",
	"path,.bar rect{fill:var(--COLOUR)}",
	".line{fill:none;stroke:var(--COLOUR);stroke-width:1.8;vector-effect:non-scaling-stroke}",
	".bin{fill:var(--INK);opacity:0}",
	".bin:hover{opacity:.15}",
	".marked{--COLOUR:var(--WARN);fill:var(--WARN);shape-rendering:crispEdges}",
	".null{--COLOUR:var(--RULE);fill:var(--GREY);fill-opacity:.3;pointer-events:none}",
	".unlisted{--COLOUR:var(--WARN);fill:var(--WARN);opacity:.3;pointer-events:none}",
	".hole{fill:url(#hatch)}",
	"#hatch rect{fill:var(--GROUND)}",
	"#hatch line,.edge{stroke:var(--GREY);stroke-width:2}",
	".step{stroke:var(--INK);stroke-width:2;stroke-dasharray:4 3}",
	".other{--COLOUR:var(--GREY)}",
	".peak{--COLOUR:var(--GREY);opacity:.6}",
	".ratio,.margin{--COLOUR:#4a86e8}",
	".margin{opacity:.25}",
	".run{--COLOUR:#35a066}.runq{--COLOUR:#e5604d}.quota{--COLOUR:#b04fc4}",
	".disk{--COLOUR:#f0b030}.kernel{--COLOUR:#a5714b}.futex{--COLOUR:#7f8fe0}",
	".fd{--COLOUR:#7cc3e0}.timer{--COLOUR:var(--GREY)}.sleep{--COLOUR:var(--PALE)}",

	".legend{display:flex;flex-wrap:wrap;gap:1px 16px;margin:0 0 2px;padding:0;list-style:none}",
	"bdi{white-space:pre-wrap;overflow-wrap:anywhere}",
	"i{display:inline-block;width:10px;height:10px;margin-right:6px;border-radius:2px;",
	"background:var(--COLOUR)}",
	"i.marked{height:4px;vertical-align:middle}",
	"i.hole{background:repeating-linear-gradient(135deg,var(--DIM) 0 1px,#0000 0 3px)}",
	"i.step{width:0;border-left:2px dashed;border-radius:0}",

	"@media screen{.wide{max-height:90vh;overflow:auto}}",
	"thead{position:sticky;top:0;background:var(--GROUND)}",
	"table{min-width:min(100%,760px);border-collapse:collapse;font-size:13px;",
	"font-variant-numeric:tabular-nums}",
	"th,td{padding:3px 6px;text-align:right;white-space:nowrap}",
	"th{border-bottom:1px solid var(--GREY);color:var(--DIM);font-weight:600;",
	"line-height:1.2;vertical-align:bottom}",
	".text{text-align:left}",
	"td bdi,details{display:inline-block;width:max-content;max-width:min(52ch,60vw);",
	"vertical-align:top;white-space:pre-wrap;overflow-wrap:anywhere}",
	"summary{cursor:pointer;list-style:none}",
	"summary:after{content:' \\25b8';color:var(--DIM)}",
	"details[open] summary{font-weight:600}",
	"tbody tr:nth-child(even){background:var(--SHADE)}",
	"tbody tr:hover{background:var(--RULE)}",
	"tfoot{border-top:1px solid var(--GREY)}",
	".total{font-weight:600}",
	".bar{display:block;width:100%;min-width:110px;height:12px;border-radius:2px}",
	"th[tabindex]{cursor:pointer}",
	"th[tabindex]:hover,th[aria-sort]{color:var(--INK)}",
	"th[aria-sort=ascending]:after{content:' \\25b4'}",
	"th[aria-sort=descending]:after{content:' \\25be'}",
	".notes{margin:14px 0 0;padding:0 0 0 18px;list-style:none;overflow-wrap:anywhere}",
	".notes span{white-space:nowrap}",
	".notes li{margin:3px 0}",
	".notes b{display:inline-block;width:18px;margin-left:-18px;color:var(--WARN)}",

	"@media(max-width:800px){body{padding:12px}figure .legend,figcaption{margin-left:0}",
	".x text:not(:nth-of-type(3n+1)){display:none}}",
};

/* A test holds this against the script. With it, a browser runs no other. */
#define SCRIPT_HASH "sha256-Nie+Dh8rSDum6oeEBv1LIJ8J06dsyvD1Fs0tj+KKw0w="

/* Cells without a number go last, whichever way a column is sorted. */
static const char script[] =
	"const body = document.querySelector('tbody'), heads = document.querySelectorAll('th');\n"
	"const keyOf = cell => cell.dataset.key ? +cell.dataset.key :\n"
	"  cell.matches('.text') ? cell.textContent :\n"
	"  parseFloat(cell.textContent.replace(/[~?,]/g, '').replace(/<[\\d.]+/, '1e-9'));\n"
	"const lacks = key => key === '' || Number.isNaN(key);\n"
	"const compare = (a, b) => a.localeCompare?.(b, 'en', { numeric: true }) ?? a - b;\n"
	"heads.forEach((head, column) => {\n"
	"  head.tabIndex = 0;\n"
	"  head.onkeydown = event => { if (event.key == 'Enter') head.click(); };\n"
	"  head.onclick = () => {\n"
	"    const rows = [...body.rows].map(row => [keyOf(row.cells[column]), row]);\n"
	"    const was = head.getAttribute('aria-sort');\n"
	"    const rises = was ? was == 'descending' : rows.every(([key]) => key.trim);\n"
	"    rows.sort(([a], [b]) => lacks(a) - lacks(b) || compare(a, b) * (rises ? 1 : -1));\n"
	"    rows.forEach(([, row]) => body.append(row));\n"
	"    heads.forEach(other => other.removeAttribute('aria-sort'));\n"
	"    head.setAttribute('aria-sort', rises ? 'ascending' : 'descending');\n"
	"  };\n"
	"});\n";

void assets_write_head(FILE *out)
{
	fputs("<meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "style-src 'unsafe-inline'; script-src '" SCRIPT_HASH "'; "
	      "base-uri 'none'; form-action 'none'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<style>\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(style); i++)
		fprintf(out, "%s\n", style[i]);
	/* Pointing at a name in the legend dims the other rows. */
	for (size_t i = 0; i < DRAWN_LIMIT; i++)
		fprintf(out, ".%s{--COLOUR:%s}#rows:has(li:hover .%s) path:not(.%s){opacity:.15}\n",
			track_styles[i], track_colours[i], track_styles[i], track_styles[i]);
	fputs("</style>\n", out);
}

void assets_write_patterns(FILE *out)
{
	fputs("<svg width=\"0\" height=\"0\" display=\"block\"><pattern id=\"hatch\" width=\"7\" "
	      "height=\"7\" patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">"
	      "<rect width=\"7\" height=\"7\"/><line y2=\"7\"/></pattern></svg>\n",
	      out);
}

void assets_write_script(FILE *out)
{
	fprintf(out, "<script>%s</script>\n", script);
}
