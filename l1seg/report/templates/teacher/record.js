// A browser opens a link to a local file and will not download it, so the record saves itself.
if (location.hash === "#save") {
  history.replaceState(null, "", location.pathname);
  document.querySelector("script").remove();
  const page = new Blob([`<!doctype html>\n${document.documentElement.outerHTML}`], { type: "text/html" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(page);
  link.download = decodeURIComponent(location.pathname.split("/").at(-1));
  link.click();
}
