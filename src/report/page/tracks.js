
// The tracks, with their pictures, and the controls that drive the player.

const heat = (() => {
  const stops = [[7, 6, 26], [44, 17, 95], [130, 37, 129], [222, 73, 104], [254, 159, 109], [252, 250, 190]];
  return Array.from({ length: 256 }, (_, level) => {
    const place = (level / 256) * (stops.length - 1);
    const [low, high] = stops.slice(Math.floor(place));
    return [...low.map((value, part) => value + (high[part] - value) * (place % 1)), 255];
  });
})();

function spectrogram(index) {
  const levels = bytesOf(`spectrogram-${index}`);
  const [width, height] = [Math.ceil(data.frames / data.hop), data.bands];
  const image = new ImageData(width, height);
  for (let column = 0; column < width; ++column) {
    for (let band = 0; band < height; ++band) {
      // The frame that is centred on a column is the next one.
      image.data.set(heat[levels[(column + 1) * height + band]], 4 * ((height - 1 - band) * width + column));
    }
  }
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function waveform(samples) {
  const columns = 900;
  const [upper, lower] = [[], []];
  for (let column = 0; column < columns; ++column) {
    let [low, high] = [0, 0];
    for (const sample of samples.subarray((column * samples.length) / columns, ((column + 1) * samples.length) / columns)) {
      low = Math.min(low, sample);
      high = Math.max(high, sample);
    }
    upper.push(`${column},${-high / 256 - 2}`);
    lower.unshift(`${column},${-low / 256 + 2}`);
  }
  return svg("svg", { viewBox: `0 -130 ${columns - 1} 260`, preserveAspectRatio: "none" },
    svg("polygon", { points: [...upper, ...lower].join(" ") }));
}

// Returns a function that plays a source from a time in the excerpt.
function showTracks() {
  const player = new Player();
  const [button, slider] = [byId("play"), byId("position")];
  const radios = [];
  const more = byId("more-microphones"); // A large array would push the sources off the screen.
  const away = byId("more-sources");
  const shown = microphones.length > 3 ? 2 : microphones.length;
  let animation = 0;

  function refresh() {
    const time = (seconds) => clockTime(result.start_seconds + data.start + seconds);
    const texts = [[button, player.playing ? "Pause" : "Play"], [byId("clock"), `${time(player.position)} / ${time(excerptSeconds)}`]];
    for (const [element, text] of texts) if (element.textContent !== text) element.textContent = text;
    slider.value = player.position;
    slider.setAttribute("aria-valuetext", time(player.position));
    radios[player.track].checked = true;
    for (const fold of [more, away]) fold.open ||= fold.contains(radios[player.track]);
    byId("listen").style.setProperty("--position", `${(100 * player.position) / excerptSeconds}%`);
    cancelAnimationFrame(animation);
    if (player.playing) animation = requestAnimationFrame(refresh);
  }

  function on(target, type, action) {
    target.addEventListener(type, (event) => {
      action(event);
      refresh();
    });
  }

  tracks.forEach((track, index) => {
    const radio = html("input", { type: "radio", name: "track" });
    const pictures = html("div", { class: "pictures", role: "img", "aria-label": `${track.name}: waveform and spectrogram` },
      waveform(track.samples), spectrogram(index), html("div", { class: "cursor" }));
    on(radio, "change", () => player.select(index));
    on(pictures, "click", (event) => {
      const { left, width } = pictures.getBoundingClientRect();
      if (player.track === index || !player.playing) player.seek(((event.clientX - left) / width) * excerptSeconds);
      player.select(index);
    });
    radios.push(radio);
    const row = html("div", { class: "track", style: track.tone },
      html("label", {}, radio, html("span", {}, html("b", {}, track.name), html("small", {}, track.detail))),
      pictures);
    if (index < shown) more.before(row);
    else if (index < microphones.length) more.append(row);
    else if (track.isAway) away.append(row);
    else away.before(row);
  });
  more.hidden = shown === microphones.length;
  more.firstChild.append(`${microphones.length - shown} more microphones`);
  away.hidden = away.children.length === 1;
  away.firstChild.append(`${counted(away.children.length - 1, "source")} with no turn in this excerpt`);

  slider.max = excerptSeconds;
  on(button, "click", () => player.toggle());
  on(slider, "input", () => player.seek(+slider.value));
  on(document, "keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = event.target.matches(".scroll, #pan") ? 0 : { ArrowLeft: -2, ArrowRight: 2 }[event.key];
    if (event.key === " " && !event.target.matches("button, summary")) player.toggle();
    else if (step) player.seek(player.position + step);
    else if (event.key === "0") player.select(player.track + 1 < microphones.length ? player.track + 1 : 0);
    else if (event.key >= 1 && event.key <= sources.length) player.select(microphones.length + +event.key - 1);
    else return;
    event.preventDefault();
  });
  refresh();

  return (source, seconds) => {
    player.seek(seconds);
    player.select(microphones.length + source);
    if (!player.playing) player.toggle();
    refresh();
  };
}
