"""From a direction to motion, and notes on any motion.

The generator is an HMM for each emotion, followed by one autoregressive mixture-density network (MDN) for them all.

The HMM (`hmm`) takes one step a hop, which is half a kineme's window. A state emits a kineme from a categorical
distribution, a style vector (`style`) from a Gaussian, and a posture. The style's noise is held for a phrase of about
two seconds. A speaker is drawn from the HMM's own prior and changes seldom; it adds an offset to the style and selects
a bias in the networks. The networks never learn which emotion plays, so exchanging two HMMs exchanges the emotions.
Blends, intensity and the authored table only make another HMM (`directing`).

The MDN (`generator`) gives a mixture of full-covariance Gaussians over the next three velocities, as the residual of a
linear predictor, in units of the recent jerk. It sees features of the last 25 frames, the style, the speaker, and the
two kinemes that overlap there with their sizes. A second network, the gate, multiplies the state's emission
probabilities by how well each kineme and size can follow that history. Each hop is sampled a few times, and one
candidate is resampled by the codebook's posterior of the intended kineme and by a critic's odds that it is recorded.

Each mix of emotions has an endless track, which depends only on the seed. Cues crossfade between tracks, speech and
gestures damp them, and `gestures` and `sequence` add movements. None of them feeds back into the sampling, which is why
each is local in time. `notes` then edit the finished motion, whether generated or recorded.

`training` fits the HMMs by Baum-Welch, then the networks by maximum likelihood given the decoded states. Finally it
corrects, in closed loop, what the networks are asked for, until generated motion has the recorded style, and fits the
critic to what is left.
"""
