package viz

import (
	"bytes"
	"image"
	"image/color/palette"
	"image/draw"
	"image/gif"
	"time"
)

// A GIF counts time in hundredths of a second, and browsers slow down frames shorter than two.
const (
	gifTick      = 10 * time.Millisecond
	minDelay     = 2 * gifTick
	maxDelay     = time.Minute
	defaultDelay = 200 * time.Millisecond
)

// Animate joins grids of one size, from [Images], [Filters] or [Compare], into a GIF that loops.
// Each frame lasts for delay; zero means 200 ms.
func Animate(title string, frames []Picture, delay time.Duration) (Picture, error) {
	if len(frames) == 0 {
		return refuse(title, "there are no frames")
	}
	if delay == 0 {
		delay = defaultDelay
	}
	if delay < minDelay || delay > maxDelay {
		return refuse(title, "a frame lasts from %v to %v, not %v", minDelay, maxDelay, delay)
	}
	var animation gif.GIF
	for i, frame := range frames {
		if frame.pixels == nil {
			return refuse(title, "frame %d is not a grid from Images, Filters or Compare", i+1)
		}
		if size, first := frame.pixels.Rect.Size(), frames[0].pixels.Rect.Size(); size != first {
			return refuse(title, "frame %d is %d×%d pixels, but the first is %d×%d", i+1, size.X, size.Y, first.X, first.Y)
		}
		animation.Image = append(animation.Image, gifFrame(frame.pixels))
		animation.Delay = append(animation.Delay, int(delay/gifTick))
	}
	asGIF := format{".gif", gifType, func() ([]byte, error) {
		var out bytes.Buffer
		err := gif.EncodeAll(&out, &animation)
		return out.Bytes(), err
	}}
	summary := count(len(frames), "frame") + ", each with " + frames[0].summary
	return Picture{title: title, summary: summary, formats: []format{asGIF}}, nil
}

// gifFrame is exact for one channel, and dithers colour images that need it.
func gifFrame(pixels *image.RGBA) *image.Paletted {
	frame, ok := exactPalette(pixels)
	if !ok {
		frame = image.NewPaletted(pixels.Rect, palette.Plan9)
		draw.FloydSteinberg.Draw(frame, frame.Rect, pixels, image.Point{})
	}
	return frame
}
